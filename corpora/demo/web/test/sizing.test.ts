import { readFileSync } from 'node:fs'
import { expect, it } from 'vitest'
import { frameSize } from '../src/sizing'

it('has a frame for every rider of last season', () => {
  const heights = readFileSync(new URL('./rider-heights.txt', import.meta.url), 'utf8').trim().split('\n')
  for (const height of heights) expect(frameSize(Number(height))).not.toBeNull()
})

it('refuses a height given in metres', () => {
  expect(() => frameSize(1.8)).toThrow(RangeError)
})
