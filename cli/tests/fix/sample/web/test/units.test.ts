import { describe, expect, it } from 'vitest'
import { double, label, metres } from '../src/units'

describe('metres', () => {
  // Conversions
  it('converts kilometres', async () => {
    const amount = 2

    // No rounding takes place.
    expect(metres(amount, 'km')).toBe(2000)
  })

  it('leaves metres alone', async () => {
    const amount = 7

    // No rounding takes place.
    expect(metres(amount, 'm')).toBe(7) // the common case
  })
})

describe('label', () => {
  it('wraps a word', ({ expect }) => {
    expect(label({ name: 'dock' })).toBe('[dock]')
  })

  it('wraps nothing', ({ expect }) => {
    expect(label({ name: '' })).toBe('[]')
  })
})

describe('double', () => {
  it.each`
    amount | expected
    ${1}   | ${2}
    ${4}   | ${8}
    ${1}   | ${2}
  `('doubles $amount', ({ amount, expected }) => {
    expect(double(amount)).toBe(expected)
  })

  it('shows twenty', () => {
    expect(double(10)).toMatchInlineSnapshot(`20`)
  })

  it('shows forty', () => {
    expect(double(20)).toMatchInlineSnapshot(`40`)
  })
})
