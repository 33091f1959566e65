import { expect, it } from 'vitest'

function formatPrice(cents: number): string {
  return cents === 0 ? 'free' : `€${(cents / 100).toFixed(2)}`
}

it('shows two decimals', () => {
  expect(formatPrice(1250)).toBe('€12.50')
})
