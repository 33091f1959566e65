export function reserve(copies: number, branch: 'east' | 'west'): string {
  if (copies > 5) throw new RangeError('copies')
  return `${copies} at ${branch}`
}
