import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { Sequences } from './sequences.ts'

beforeEach(() => void vi.useFakeTimers())
afterEach(() => void vi.useRealTimers())

function producer(sequences = new Sequences(), name = 'p') {
  const log = []
  const send = (sequence, { digest = `d${sequence}`, count = 1, failAt = -1, ms = 5 } = {}) =>
    sequences
      .take(name, {
        sequence,
        digest,
        count,
        async write(places) {
          await new Promise((resolve) => setTimeout(resolve, ms))
          for (let item = 0; item < count; item++) {
            if (item === failAt) throw new Error('broker down')
            places[item] ??= {
              topic: 't',
              partition: item % 3,
              offset: 2n ** 60n + BigInt(log.push(`${sequence}.${item}`)),
            }
          }
        },
      })
      .catch(({ message }) => message)
  const settle = async (...sent) => {
    await vi.runAllTimersAsync()
    return Promise.all(sent)
  }
  return { log, send, settle }
}

test('requests that arrive out of order are written in order, however slow the broker', async () => {
  const { log, send, settle } = producer()
  await settle(send(3), send(1), send(0, { ms: 5000 }), send(2))
  expect(log).toEqual(['0.0', '1.0', '2.0', '3.0'])
})

test('a large request is remembered without its objects, and a retry still gets the same places', async () => {
  const { send, settle } = producer()
  const [first] = await settle(send(0, { count: 50 }))
  const [again] = await settle(send(0, { count: 50 }))
  expect(again).toEqual(first)
  expect(again.places[0]).not.toBe(first.places[0])
})

test('a retry gets the first answer, during the write or after it', async () => {
  const { log, send, settle } = producer()
  const [first, during] = await settle(send(0), send(0))
  expect([during, ...(await settle(send(0)))]).toEqual([first, first])
  expect(log).toEqual(['0.0'])
})

test('a gap is refused with the number expected, and can then be filled', async () => {
  const { log, send, settle } = producer()
  const [, gap, far] = await settle(send(0), send(2), send(5000))
  expect([gap, far]).toMatchObject([{ kind: 'refused', expected: 1 }, { kind: 'refused' }])
  await settle(send(1), send(2))
  expect(log).toEqual(['0.0', '1.0', '2.0'])
})

test('a producer may count from 1, and a 0 that comes after that is refused, not swallowed', async () => {
  const { log, send, settle } = producer()
  await settle(send(2), send(1))
  expect(log).toEqual(['1.0', '2.0'])
  expect(await settle(send(0))).toMatchObject([{ kind: 'refused', expected: 3 }])
})

test('a number that is used again for other messages is refused', async () => {
  const { send, settle } = producer()
  await settle(send(0))
  expect(await settle(send(0, { digest: 'other' }))).toMatchObject([{ kind: 'refused', expected: 1 }])
})

test('nothing overtakes a request that failed, and its retry writes only what is missing', async () => {
  const { log, send, settle } = producer()
  expect(await settle(send(0, { count: 3, failAt: 1 }), send(1))).toMatchObject([
    'broker down',
    { expected: 0 },
  ])
  await settle(send(1), send(0, { count: 3 }))
  expect(log).toEqual(['0.0', '0.1', '0.2', '1.0'])
})

test('past its memory it forgets idle producers, and refuses them rather than guess', async () => {
  const sequences = new Sequences()
  const idle = producer(sequences, 'idle')
  await idle.settle(idle.send(0), idle.send(1), idle.send(2))
  for (let other = 0; other < 11; other++) {
    const { send, settle } = producer(sequences, `other-${other}`)
    await settle(send(0, { count: 50_000 }))
  }
  expect(await idle.settle(idle.send(2))).toMatchObject([{ kind: 'refused', expected: 0 }])
})
