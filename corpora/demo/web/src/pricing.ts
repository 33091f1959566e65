export type BikeKind = 'city' | 'cargo' | 'electric'

export const MAX_HOURS = 72

const CENTS_PER_HOUR: Record<BikeKind, number> = { city: 300, cargo: 550, electric: 700 }

/** The price of one rental, in cents. */
export function quote(kind: BikeKind, hours: number): number {
  if (hours < 1 || hours > MAX_HOURS) throw new RangeError(`a rental lasts 1 to ${MAX_HOURS} hours`)
  return CENTS_PER_HOUR[kind] * hours
}

export function formatPrice(cents: number): string {
  return cents === 0 ? 'free' : `€${(cents / 100).toFixed(2)}`
}

export function currency(): string {
  return 'EUR'
}
