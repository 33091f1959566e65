import { describe, expect, it } from 'vitest'
import { reserve } from './holds'

describe('reserve', () => {
  it('takes one', () => expect(reserve(1, 'east')).toBe('1 at east'))
  it('takes two', () => expect(reserve(2, 'east')).toBe('2 at east'))
  it('takes three', () => expect(reserve(3, 'east')).toBe('3 at east'))

  it('names the branch', () => {
    const slip = reserve(1 + 1, 'east')
    expect(slip.split(' ')).toEqual(['2', 'at', 'east'])
  })

  it('prints a slip', () => {
    const text = reserve(1 + 1, "east")
    expect(text.split(' ')).toEqual(['2', 'at', 'east'])
  })
})
