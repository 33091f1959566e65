/** The frame that fits a rider, or null where the rider should come in for a fitting. */
export function frameSize(heightCm: number): 'S' | 'M' | 'L' | null {
  if (heightCm < 120 || heightCm > 220) throw new RangeError('that is no height of a rider')
  if (heightCm > 200) return null
  return heightCm < 165 ? 'S' : heightCm < 182 ? 'M' : 'L'
}
