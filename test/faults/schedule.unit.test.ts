import { expect, test } from 'vitest'
import { KINDS, schedule } from './schedule.ts'

function firstEpisodes(seed) {
  const episodes = schedule(seed)
  return Array.from({ length: 40 }, () => episodes.next().value)
}

test('a seed always gives the same faults, and another seed gives others', () => {
  expect(firstEpisodes('1')).toEqual(firstEpisodes('1'))
  expect(firstEpisodes('1')).not.toEqual(firstEpisodes('2'))
})

test('every kind comes up before any comes up again, alone and with others', () => {
  const episodes = firstEpisodes('1')
  const names = Object.keys(KINDS)
  const dealt = episodes.flat().map(({ kind }) => kind)
  expect(dealt.slice(0, names.length).sort()).toEqual(names.sort())
  expect([...new Set(episodes.map(({ length }) => length))]).toEqual(expect.arrayContaining([1, 2, 3, 4]))
})
