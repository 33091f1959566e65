export function metres(amount: number, unit: 'km' | 'm'): number {
  return unit === 'km' ? amount * 1000 : amount
}

export function label(options: { name: string }): string {
  return `[${options.name}]`
}

export function double(amount: number): number {
  return amount * 2
}
