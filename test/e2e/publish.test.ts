import { connect } from 'node:net'
import { expect, inject, test } from 'vitest'
import {
  createTopic,
  freePort,
  program,
  run,
  startEndpoint,
  startKafka,
  startLoadBalancer,
  startProxy,
  startQoh,
  subscription,
  until,
} from '../support/in-test.ts'
import { numbers } from './calls.ts'

const kafka = inject('kafka')
const inSequence = (sequence, id = 'p') => ({ 'QOH-Producer-Id': id, 'QOH-Sequence': `${sequence}` })

async function publishing(topicOptions, bootstrap = kafka, nodeOptions = {}) {
  const [topic, node] = await Promise.all([
    createTopic(bootstrap, topicOptions),
    startQoh({ kafka: bootstrap, ...nodeOptions }),
  ])
  const post = (suffix) => (body, headers) =>
    node.api('POST', `/broker/publish/Kafka/${topic}${suffix}`, body, headers)
  const stored = async (format = '%s') =>
    (await run(program('kcat'), ['-C', '-b', bootstrap, '-t', topic, '-e', '-q', '-Z', '-f', `${format}\n`]))
      .split('\n')
      .slice(0, -1)
  return { topic, node, one: post(''), batch: post('/batch'), stored }
}

test('a message reaches another client with its bytes, key, headers and partition', async () => {
  const { one, stored } = await publishing({ partitions: 3 })
  const headers = {
    'QOH-Message-Key': 'k%C3%A4se',
    'QOH-Partition': '2',
    'QOH-Header-Trace-Id': 'a%20b',
    'content-type': ';;',
  }
  expect((await one('{"id": 9007199254740993}', headers)).body).toEqual({
    success: true,
    data: { partition: 2, offset: '0' },
  })
  await one(undefined, { 'QOH-Partition': '2', 'QOH-Tombstone': 'true' })
  await one('', { 'QOH-Partition': '2' })
  expect(await stored('%p|%k|%h|%S')).toEqual(['2|käse|Trace-Id=a b|24', '2|NULL||-1', '2|NULL||0'])
})

test('a batch keeps its order over many partitions, and what was delivered can be published again', async () => {
  const { topic, node, batch, stored } = await publishing({ partitions: 4 })
  const endpoint = await startEndpoint()
  await node.subscribe(subscription({ topic, uri: endpoint.url, method: { batch: { maxMessages: 2 } } }))
  const lines = numbers(0, 3000).map(
    (index) => `{"text":"${index.padEnd(500, '.')}","headers":{"a":["1",null]}}`,
  )
  const { data } = (await batch(lines.join('\r\n'))).body
  expect(data.map(({ offset }) => offset)).toEqual(numbers(0, 3000))
  expect((await stored()).map((value) => value.replace(/\.+/, ''))).toEqual(numbers(0, 3000))

  const [{ body }] = await endpoint.received(1)
  await batch(body)
  const all = await stored('%h %s')
  expect(all.slice(3000)).toEqual(all.slice(0, JSON.parse(body).length))
})

test('parallel requests are written by their numbers, once each, and a gap is refused', async () => {
  const { one, stored } = await publishing({ partitions: 4 })
  const twice = [...numbers(0, 50), ...numbers(0, 50)].reverse()
  const answers = await Promise.all(twice.map((number) => one(number, inSequence(number))))
  expect(answers.map(({ body }) => body.data?.offset)).toEqual(twice)
  expect(await one('late', inSequence(51))).toMatchObject({ status: 409, body: { expected: 50 } })
  expect(await stored()).toEqual(numbers(0, 50))
})

test('what cannot be written is refused by name, and leaves no hole', async () => {
  const { topic, node, one, batch, stored } = await publishing({ config: { 'max.message.bytes': 1000 } })
  const refusals = [
    [await node.api('POST', `/broker/publish/Other/${topic}`, 'a'), 404, 'no broker "Other"'],
    [await node.api('POST', `/broker/publish/Kafka/${topic}-not`, 'a'), 404, `${topic}-not`],
    [await node.api('POST', '/broker/publish/Kafka/a%20b', 'a'), 400, 'topic'],
    [await one('a', { 'QOH-Partition': '1' }), 400, 'no partition 1'],
    [await one('a', { 'QOH-Sequence': '1' }), 400, 'QOH-Producer-Id'],
    [await one('a'.repeat(2000)), 413, 'MESSAGE_TOO_LARGE'],
    [await batch('{"text":"a"}\n{"txt":"b"}'), 400, 'line 2'],
    [
      await batch([{ text: 'first' }, { text: 'a'.repeat(2000) }, { text: 'third' }]),
      413,
      '1 of 3 items were written',
    ],
  ]
  for (const [answer, status, words] of refusals) {
    expect(answer).toMatchObject({ status, body: { details: expect.stringContaining(words) } })
  }
  expect(await stored()).toEqual(['first'])
})

test('when the broker hangs, publishes past the budget get 429, and a write whose answer is lost is stored once', async () => {
  const port = await freePort()
  const proxy = await startProxy(port)
  const broker = await startKafka({
    port,
    settings: { 'advertised.listeners': `PLAINTEXT://${proxy.address}` },
  })
  const { one, batch, stored } = await publishing({}, proxy.address, {
    // With stale metadata the write would fail before it is sent.
    brokerConfig: { 'request.timeout.ms': 3000, 'metadata.max.age.ms': 600_000 },
  })
  await one('before')

  // The broker takes the write from its socket when it goes on, long after qoh has given up that connection.
  process.kill(broker.pid(), 'SIGSTOP')
  const connections = proxy.connections
  const doubted = one('once', inSequence(0))
  const large = Array.from({ length: 50_000 }, () => ({ value: 1 }))
  const flood = [batch(large), batch(large), batch(large)]
  expect(await Promise.race(flood)).toMatchObject({ status: 429, headers: { 'retry-after': '1' } })
  await until(() => proxy.connections !== connections, { everyMs: 2, what: 'qoh to give up its connection' })
  process.kill(broker.pid(), 'SIGCONT')

  await Promise.all([doubted, ...flood])
  await until(async () => (await one('once', inSequence(0))).status === 200)
  expect((await stored()).filter((value) => value !== '1')).toEqual(['before', 'once'])
})

test('every publish that was answered is delivered after a kill -9', async () => {
  const { topic, node, one } = await publishing({ partitions: 3 })
  const endpoint = await startEndpoint()
  await node.subscribe(subscription({ topic, uri: endpoint.url, config: { concurrencyFactor: 10 } }))
  const answered = []
  let next = 0
  const publishUntilCutOff = async () => {
    for (;;) {
      const text = `${next++}`
      if ((await one(text)).status === 200) answered.push(text)
    }
  }
  const publishers = Promise.allSettled(Array.from({ length: 8 }, publishUntilCutOff))
  await until(() => answered.length >= 200 && endpoint.requests.length > 0, { timeoutMs: 60_000 })
  await node.kill()
  await publishers
  await node.start()
  await until(
    () => {
      const delivered = new Set(endpoint.bodies())
      expect(answered.filter((text) => !delivered.has(text))).toEqual([])
      return true
    },
    { timeoutMs: 60_000, everyMs: 100 },
  )
})

test('the load balancer keeps each producer on one node, and spreads the producers', async () => {
  const [{ topic, node }, other] = await Promise.all([publishing(), startQoh()])
  const balancer = await startLoadBalancer([node.url, other.url])
  const post = async ({ url }, sequence, id) => {
    const request = { method: 'POST', headers: inSequence(sequence, id), body: 'a' }
    return (await fetch(`${url}/broker/publish/Kafka/${topic}`, request)).json()
  }
  const histories = await Promise.all(
    numbers(0, 16).map(async (number) => {
      const id = `producer-${number}`
      for (const sequence of numbers(0, 4))
        expect(await post(balancer, sequence, id)).toMatchObject({ success: true })
      // A number that is far ahead is refused at once, with the one that this node expects.
      const refusals = await Promise.all([post(node, 5000, id), post(other, 5000, id)])
      return refusals.map(({ expected }) => expected).join()
    }),
  )
  expect(new Set(histories)).toEqual(new Set(['4,0', '0,4']))
})

test('large bodies that are still arriving count against a budget, until their clients go', async () => {
  const { topic, node, one } = await publishing()
  const head = `POST /broker/publish/Kafka/${topic} HTTP/1.1\r\nHost: localhost\r\nContent-Length: ${2 ** 24 - 2 ** 15}\r\n\r\n`
  const uploads = Array.from({ length: 16 }, () =>
    connect(new URL(node.url).port, '127.0.0.1').on('error', () => {}),
  )
  for (const socket of uploads) socket.write(head)
  // They leave room for 512 KiB.
  const large = async () => (await one('a'.repeat(2 ** 19 + 1))).status
  await until(async () => (await large()) === 429)
  const inChunks = async (bytes) => {
    const request = { method: 'POST', body: new Blob(['a'.repeat(bytes)]).stream(), duplex: 'half' }
    return (await fetch(`${node.url}/broker/publish/Kafka/${topic}`, request)).status
  }
  expect([await inChunks(2 ** 19 + 1), await inChunks(2 ** 18)]).toEqual([429, 200])
  expect((await one('small')).status).toBe(200)
  for (const socket of uploads) socket.destroy()
  await until(async () => (await large()) === 200)
})
