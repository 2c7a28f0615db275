import { expect, test } from 'vitest'
import { check } from './check.ts'

const place = { topic: 't', partition: 0 }

const published = (sentAt, ...offsets) => ({
  type: 'published',
  topic: 't',
  via: 'api',
  sentAt,
  messages: offsets.map((offset) => [0, offset, offset]),
})
/** Even and odd offsets have a key each. */
const request = (at, offsets, rest = {}) => ({
  type: 'request',
  ...place,
  node: 'a',
  at,
  attempt: 1,
  okAt: at + 5,
  messages: offsets.map((offset) => [offset, offset, `k${offset % 2}`, `id${offset}`]),
  ...rest,
})
const commit = (at, offset) => ({ type: 'commit', ...place, at, offset })
const fault = (from, to, rest = {}) => ({ type: 'fault', kind: 'x', target: 'a', from, to, ...rest })
const usage = (sockets) => ({ type: 'usage', memoryMb: 100, threads: 10, sockets })

/** The kinds of breach in that history, with how many of each. */
async function judge(events, { order = 'key', minutes = 1 } = {}) {
  const { breaches, passed } = await check([
    { type: 'setup', seed: '', minutes, disk: '', promised: [{ topic: 't', order, bound: 2 }] },
    { type: 'partitions', topic: 't', count: 1, at: 0 },
    ...events,
    { type: 'finished' },
  ])
  const found = Object.entries(breaches).flatMap(([name, { length }]) => (length ? [[name, length]] : []))
  expect(passed).toBe(found.length === 0)
  return Object.fromEntries(found)
}

const SENT = [published(0, 0, 1, 2), request(10, [0]), request(20, [1]), request(30, [2])]
const LATER = [published(30_000, 3), request(30_010, [3])]

test('a message is lost unless a 2xx for it was heard', async () => {
  expect(await judge(SENT)).toEqual({})
  expect(await judge([...SENT, published(40, 3)])).toEqual({ lost: 1 })
  expect(await judge([...SENT, { type: 'end', ...place, offset: 5 }])).toEqual({ lost: 2 })
  expect(await judge([...SENT, request(50, [3], { okAt: undefined })])).toEqual({ lost: 1 })
  expect(await judge([...SENT, request(50, [3], { unheard: true })])).toEqual({ lost: 1 })
})

test('another message in the confirmed place is a loss, and another id is a change', async () => {
  expect(await judge([published(0, 0), request(10, [], { messages: [[0, 7, 'k', 'id']] })])).toEqual({
    lost: 1,
  })
  const failed = request(5, [], { okAt: undefined, messages: [[0, 0, 'k0', 'other']] })
  expect(await judge([failed, ...SENT])).toEqual({ changed: 1 })
})

test('order is broken by any attempt before the one before it is settled, but not within a batch', async () => {
  expect(await judge([request(10, [0]), request(11, [1])])).toEqual({})
  expect(await judge([request(10, [0]), request(11, [1])], { order: 'partition' })).toEqual({
    orderBroken: 1,
  })
  expect(await judge([...SENT, request(12, [2], { okAt: undefined })])).toEqual({ orderBroken: 1 })
  expect(await judge([request(10, [0, 1, 2])])).toEqual({})
  expect(await judge([request(10, [2, 1, 0])])).toEqual({ orderBroken: 1 })
  expect(await judge([published(0, 1, 0), request(10, [0, 1])])).toEqual({ orderBroken: 1 })
})

test('a crash of the node that sent them allows repeats up to the bound, and nothing else does', async () => {
  const again = (offsets, ...faults) =>
    judge([...SENT, ...faults, request(9000, offsets, { node: 'b' }), ...LATER])
  expect(await again([1, 2], fault(40, 50, { crashes: 'a' }))).toEqual({})
  expect(await again([0, 1, 2], fault(40, 50, { crashes: 'a' }))).toEqual({ repeatsBeyondBound: 1 })
  expect(await again([2], fault(40, 50))).toEqual({ repeatsWithoutCrash: 1 })
  expect(await again([2], fault(40, 50, { crashes: 'c' }))).toEqual({ repeatsWithoutCrash: 1 })
  expect(await again([2], fault(9500, 9600, { crashes: 'a' }))).toEqual({ repeatsWithoutCrash: 1 })
})

test('a resend is no repeat only if its sender had hung up on the attempt before', async () => {
  const twice = (first, second) => judge([request(10, [0], first), request(9000, [0], second)])
  expect(await twice({ unheard: true }, { attempt: 2 })).toEqual({})
  expect(await twice({}, { attempt: 2 })).toEqual({ repeatsWithoutCrash: 1 })
  expect(await twice({ unheard: true }, { attempt: 1 })).toEqual({ repeatsWithoutCrash: 1 })
  expect(await twice({ unheard: true }, { attempt: 2, node: 'b' })).toEqual({ repeatsWithoutCrash: 1 })
})

test('an eviction allows repeats only where a fault explains it, and not on top of a crash', async () => {
  const evicted = { type: 'eviction', node: 'a', topic: 't', at: 12_000 }
  const again = (offsets, ...events) =>
    judge([...SENT, ...events, request(9000, offsets, { node: 'b' }), ...LATER])
  const hang = fault(40, 11_000, { cutsOff: ['a'] })
  expect(await again([2], hang, evicted)).toEqual({})
  expect(await again([2], hang)).toEqual({ repeatsWithoutCrash: 1 })
  expect(await again([2], evicted)).toEqual({ repeatsWithoutCrash: 1 })
  expect(await again([0, 1, 2], { ...hang, crashes: 'a' }, evicted)).toEqual({ repeatsBeyondBound: 1 })
})

test('a commit may neither step back nor pass a message that is not yet settled', async () => {
  expect(await judge([...SENT, commit(15, 1), commit(16, 1), commit(35, 3)])).toEqual({})
  expect(await judge([...SENT, commit(35, 3), commit(36, 2)])).toEqual({ commitsBackwards: 1 })
  expect(await judge([...SENT, commit(34, 3)])).toEqual({ commitsTooEarly: 1 })
})

test('deliveries must be back in 45 s, not counting the time of other faults', async () => {
  const backAt = (at, ...faults) =>
    judge([...SENT, fault(100, 1000), ...faults, published(2000, 3), request(at, [3])])
  expect(await backAt(45_000)).toEqual({})
  expect(await backAt(47_000)).toEqual({ slowRecoveries: 1 })
  expect(await backAt(47_000, fault(500, 1500), fault(1200, 2000))).toEqual({ slowRecoveries: 3 })
  expect(await backAt(46_500, fault(500, 2000))).toEqual({})
  expect(await judge([...SENT, fault(100, 1000)])).toEqual({ slowRecoveries: 1 })
})

test('a long run must be large enough, and its node must not grow by more than a fifth', async () => {
  const ending = (sockets) =>
    judge([...SENT, ...[9, 50, 99, 99, 99, 99, sockets].map(usage)], { minutes: 20 })
  expect(await ending(60)).toEqual({ surprises: 2 })
  expect(await ending(61)).toEqual({ surprises: 2, growth: 1 })
  expect(await judge(SENT, { minutes: 20 })).toEqual({ surprises: 2, growth: 1 })
})
