import { describe, expect, it } from 'vitest'
import { currency, formatPrice, MAX_HOURS, quote } from '../src/pricing'

describe('quote', () => {
  it.each([
    { kind: 'city', hours: 1, cents: 300 },
    { kind: 'cargo', hours: 4, cents: 2200 },
    { kind: 'electric', hours: MAX_HOURS, cents: 50400 },
    { kind: 'cargo', hours: 4, cents: 2200 },
  ] as const)('prices a $kind bike for $hours hours', ({ kind, hours, cents }) => {
    expect(quote(kind, hours)).toBe(cents)
  })

  it('refuses a rental that is too short or too long', () => {
    expect(() => quote('city', 0)).toThrow(RangeError)
    expect(() => quote('city', MAX_HOURS + 1)).toThrow(RangeError)
  })
})

describe('formatPrice', () => {
  it('shows whole euros', () => {
    const label = formatPrice(300)
    expect(label).toBe('€3.00')
  })

  it('shows cents', () => {
    const label = formatPrice(1275)
    expect(label).toBe('€12.75')
  })

  it('shows less than a euro', () => {
    const label = formatPrice(50)
    expect(label).toBe('€0.50')
  })
})

it('sells in euros', () => {
  expect(currency()).toBe('EUR')
})
