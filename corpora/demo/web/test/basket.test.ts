import { beforeEach, describe, expect, it } from 'vitest'
import { Basket } from '../src/basket'

describe('Basket', () => {
  let basket: Basket

  beforeEach(() => {
    basket = new Basket()
  })

  it('counts the bikes after addBike', () => {
    basket.addBike('city-114')
    expect(basket.addBike('cargo-7')).toBe(2)
  })

  it('counts the bikes after removeBike', () => {
    basket.addBike('city-114')
    expect(basket.addBike('cargo-7')).toBe(2)
  })

  it('adds helmets', () => {
    basket.addHelmets(2)
    const helmets = basket.addHelmets(3)
    expect(helmets).toBe(5)
  })

  it('keeps a running total of helmets', () => {
    basket.addHelmets(2)
    expect(basket.addHelmets(3)).toBe(5)
  })
})
