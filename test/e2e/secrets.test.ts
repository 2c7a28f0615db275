import { createPrivateKey } from 'node:crypto'
import { expect, inject, it, onTestFinished } from 'vitest'
import { launchBrowser } from '../support/browser.ts'
import { createAuthority } from '../support/certificates.ts'
import {
  createTopic,
  freePort,
  kafkaClient,
  produce,
  startEndpoint,
  startQoh,
  startRedis,
  subscription,
  uniqueName,
  until,
} from '../support/in-test.ts'
import { opensslStore } from '../support/key-stores.ts'
import { startNats } from '../support/nats.ts'
import { call, pathOf, statusReaches } from './calls.ts'
import { logged, startScene } from './scene.ts'

const kafka = inject('kafka')
const MARKER = 'zq7marker'
const secret = (where) => `${MARKER}-${where}-0123456789`
const authority = createAuthority()
const client = authority.issue()

/** The marker as it is, in hex, and in Base64 at each of the three places where it can start. */
const SPELLINGS = [
  MARKER,
  Buffer.from(MARKER).toString('hex'),
  ...['', 'x', 'xx'].map((lead) => btoa(lead + MARKER).slice(lead.length * 2, 12)),
  client.key.split('\n')[2],
]

function expectClean(where, text) {
  for (const spelling of SPELLINGS) {
    const at = text.indexOf(spelling)
    expect(at, `${where}: ${text.slice(Math.max(0, at - 300), at + 100)}`).toBe(-1)
  }
}

const secretsFor = (origin) => ({
  uri: `${origin}/hooks/${secret('path')}?key=${secret('query')}`,
  additionalHeaders: { 'X-Api-Key': secret('header') },
  signingSecrets: [`whsec_${btoa(secret('signing'))}`],
})

async function searchConsole(node, documents) {
  const browser = await launchBrowser()
  onTestFinished(() => browser.close())
  const page = await browser.newPage()
  page.setDefaultTimeout(60_000)
  await page.goto(node.url)
  await page.getByLabel(/^Token/).fill(secret('admin'))
  await page.keyboard.press('Enter')
  const search = async (hash, shown) => {
    await page.goto(`${node.url}/#/${hash}`)
    await shown.first().waitFor()
    const typed = await page.locator('input, textarea').evaluateAll((all) => all.map(({ value }) => value))
    expectClean(`the console at ${hash}`, (await page.content()) + typed)
  }
  await search('subscriptions', page.getByText(documents[0].id))
  for (const { id, group } of documents) {
    const own = `subscriptions/${group.id}/${id}`
    await search(own, page.getByRole('heading', { name: id }))
    await search(`${own}/dead-letters`, page.getByRole('button', { name: /^(good|bad)$/ }))
    await search(`${own}/document`, page.getByText('"additionalHeaders"'))
    await search(`${own}/edit`, page.getByLabel(/^Address/))
  }
  await search('nodes', page.getByRole('table', { name: 'Nodes' }))
}

it('shows no secret in a log, a metric, an answer, the console or a dead letter', async () => {
  const redis = await startRedis({ args: ['--requirepass', secret('redis')] })
  // It says back all that it was sent, as debugging endpoints and careless token servers do.
  const endpoint = await startEndpoint(({ url, headers, body }, response) => {
    if (url.startsWith('/token'))
      return void response.end(JSON.stringify({ access_token: secret('access'), token_type: 'Bearer' }))
    const status = url.startsWith('/refusing') ? 401 : `${body}` === 'bad' ? 400 : 200
    const echo = JSON.stringify([url, headers, `${body}`])
    response.writeHead(status, url, { location: url })
    response.end(JSON.stringify({ error: echo, error_description: echo }))
  })
  const nowhere = `127.0.0.1:${await freePort()}`
  const store = await opensslStore(client, authority, secret('store'))
  const stores = (password) => ({
    'security.protocol': 'SSL',
    'ssl.keystore.location': store,
    'ssl.keystore.password': password,
    'ssl.truststore.location': store,
    'ssl.truststore.password': password,
  })
  const brokers = [
    {
      name: 'Kafka',
      origin: 'kafka',
      config: { 'bootstrap.servers': kafka, 'unknown.password': secret('unknown') },
    },
    // The broker speaks neither SASL nor TLS, so these fail.
    ...[
      {
        'security.protocol': 'SASL_PLAINTEXT',
        'sasl.mechanism': 'PLAIN',
        'sasl.jaas.config': `org.apache.kafka.common.security.plain.PlainLoginModule required username="qoh" password="${secret('jaas')}";`,
      },
      {
        'security.protocol': 'SSL',
        'ssl.keystore.type': 'PEM',
        'ssl.keystore.certificate.chain': client.cert,
        'ssl.keystore.key': createPrivateKey(client.key).export({
          type: 'pkcs8',
          format: 'pem',
          cipher: 'aes-128-cbc',
          passphrase: secret('key'),
        }),
        'ssl.key.password': secret('key'),
      },
      stores(secret('store')),
      ...['/token', '/refusing'].map((path) => ({
        'security.protocol': 'SASL_PLAINTEXT',
        'sasl.mechanism': 'OAUTHBEARER',
        'sasl.oauthbearer.token.endpoint.url': `${endpoint.url}${path}?key=${secret('kafka-url')}`,
        'sasl.oauthbearer.client.credentials.client.id': 'qoh',
        'sasl.oauthbearer.client.credentials.client.secret': secret('kafka-client'),
      })),
    ].map((config, index) => ({
      name: `secured-${index}`,
      origin: 'kafka',
      config: { 'bootstrap.servers': kafka, 'request.timeout.ms': 1000, ...config },
    })),
  ]
  const tokens = [{ name: 'team', token: secret('team'), role: 'read', groups: ['team-'], topics: ['team-'] }]
  const redisUrl = (password) => redis.url.replace('//', `//:${password}@`)
  const [node, topic, deadLetterTopic] = await Promise.all([
    startQoh({
      token: secret('admin'),
      redis: redisUrl(secret('redis')),
      args: ['--debug'],
      config: { app: { brokers, auth: { tokens }, threads: { max: 2 } } },
    }),
    createTopic(kafka),
    createTopic(kafka),
  ])

  const { api } = node
  node.api = async (...request) => {
    const answer = await api(...request)
    expectClean(`${request[0]} ${request[1]}`, JSON.stringify(answer))
    return answer
  }
  const oauth2 = (path) => ({
    tokenUrl: `${endpoint.url}${path}?key=${secret('token-url')}`,
    clientId: 'qoh',
    clientSecret: secret('client'),
  })
  const describe = (origin, method = {}) =>
    subscription({
      topic,
      uri: origin,
      method: { ...secretsFor(origin), giveUpOn: [400], deadLetterTopic, delayOnErrorMs: 200, ...method },
    })
  const tls = { ca: authority.cert, cert: client.cert, key: client.key }
  const working = [
    describe(endpoint.url.replace('//', `//qoh:${secret('password')}@`)),
    describe(endpoint.url, { oauth2: oauth2('/token') }),
  ]
  const failing = [
    describe(`http://${nowhere}`),
    describe(endpoint.url.replace('http', 'https'), { tls }),
    describe(endpoint.url, { oauth2: oauth2('/refusing') }),
    describe(`${endpoint.url}/{header.missing}`),
  ]
  const documents = [...working, ...failing]
  for (const document of documents) await node.subscribe(document)
  await produce(kafka, topic, ['good', 'bad'])
  for (const document of working)
    await until(async () => (await call(node, 'GET', pathOf(document, '/dead-letters'))).length === 1)
  for (const document of failing) {
    await until(async () => (await node.status(document)).partitions[0]?.oldest?.lastAnswer)
    await call(node, 'POST', pathOf(document, '/give-up'), { topic, partition: 0, offset: 0 })
  }
  const sent = JSON.stringify(endpoint.requests.map(({ url, headers }) => [url, headers]))
  for (const where of ['path', 'query', 'header', 'access', 'token-url'])
    expect(sent).toContain(secret(where))

  const [first] = working
  for (const wrong of [
    { uri: `http://qoh:${secret('a')}@[/${secret('b')}` },
    { uri: `ftp://${nowhere}/${secret('a')}` },
    { uri: `${endpoint.url}/{${secret('a')}` },
    { additionalHeaders: { 'X-Api-Key': `${secret('a')}\n.` } },
    { additionalHeaders: secret('a') },
    { signingSecrets: [`whsec_${secret('a')}!`] },
    { signingSecrets: secret('a') },
    { oauth2: { ...oauth2('/token'), tokenUrl: secret('a') } },
    { tls: { ...tls, key: secret('a') } },
  ]) {
    const subscriptionMethod = { ...secretsFor(endpoint.url), ...wrong }
    expect((await node.api('PUT', pathOf(first), { ...first, subscriptionMethod })).status).toBe(400)
  }
  const text = JSON.stringify(first)
  for (const body of [
    text,
    text.replace(`"${secret('header')}"`, secret('header')),
    text.slice(0, text.indexOf(MARKER) + 20),
  ])
    expect((await node.api('POST', '/broker/subscription', body)).status).toBe(400)
  for (const [token, status] of [
    [secret('wrong'), 401],
    [secret('team'), 403],
  ])
    expect(
      (await node.api('GET', pathOf(first), undefined, { authorization: `Bearer ${token}` })).status,
    ).toBe(status)
  await Promise.all(
    brokers.slice(1).map(async ({ name: broker }) => {
      const answer = await node.api('POST', '/broker/subscription', { ...describe(endpoint.url), broker })
      expect(answer.status).toBeGreaterThanOrEqual(400)
    }),
  )
  const rotated = { ...first.subscriptionMethod, additionalHeaders: { 'X-Api-Key': secret('new') } }
  await call(node, 'PUT', pathOf(first), { ...first, subscriptionMethod: rotated })

  const { paths } = (await node.api('GET', '/docs/json')).body
  for (const { id, group } of documents)
    for (const [path, { get }] of Object.entries(paths))
      if (get)
        expect((await node.api('GET', path.replace('{group}', group.id).replace('{id}', id))).status).toBe(
          200,
        )
  await searchConsole(node, documents)

  const letters = []
  const consumer = kafkaClient(kafka).consumer({ groupId: uniqueName('group') })
  onTestFinished(() => consumer.disconnect())
  await consumer.subscribe({ topic: deadLetterTopic, fromBeginning: true })
  await consumer.run({ eachMessage: async ({ message }) => void letters.push(message) })
  await until(() => letters.length >= documents.length)
  for (const { key, value, headers } of letters)
    expectClean('a dead letter', [key, value, ...Object.entries(headers).flat()].join(' '))

  const password = secret('wrong')
  const onRedis = (settings) => ({ config: { 'app.persistence.redis': settings } })
  const sentinel = { master: 'main', nodes: [new URL(redis.url).host], password }
  const config = { 'bootstrap.servers': kafka, ...stores(password) }
  for (const [options, cause] of [
    [{ redis: redisUrl(password) }, /WRONGPASS/],
    [onRedis({ url: redis.url, password }), /WRONGPASS/],
    [onRedis({ sentinel, password: secret('redis') }), /Redis master "main" cannot be used/],
    [{ broker: { name: 'Kafka', origin: 'kafka', config } }, /ssl\.\w+store\.password/],
  ]) {
    const refused = await startQoh({ ...options, args: ['--debug'] }).catch((error) => error)
    expect(refused.message).toMatch(cause)
    expectClean('a failed start', refused.message)
  }
  await redis.kill()
  await logged(node, 'the store is away')
  expect((await node.api('DELETE', pathOf(first))).status).toBe(503)
  await node.stop()
  expect(node.logs.map(({ level }) => level)).toEqual(expect.arrayContaining(['info', 'warn', 'error']))
  expectClean('the log', JSON.stringify(node.logs) + node.output())
})

it("shows no secret from the other brokers' settings, whether they refuse it or cannot read it", async () => {
  const [redis, nats, endpoint] = await Promise.all([
    startRedis({ args: ['--requirepass', secret('right')] }),
    startNats({ config: `authorization { user: qoh, password: "${secret('right')}" }` }),
    startEndpoint(),
  ])
  onTestFinished(() => nats.stop())
  // It speaks only HTTP, so to RabbitMQ's and RocketMQ's clients it is a server that fails.
  const stranger = new URL(endpoint.url).host
  const signed = (url, login = `qoh:${secret('url')}`) => url.replace('//', `//${login}@`)
  const named = (entries) =>
    entries.map(([origin, config], index) => ({ name: `${origin}-${index}`, origin, config }))
  const rocket = { url: `grpc://${stranger}`, nameServer: stranger }
  const brokers = named([
    ['redis', { url: signed(redis.url) }],
    ['nats', { url: signed(nats.url) }],
    ['nats', { url: signed(nats.url, secret('token')) }],
    ['rabbitmq', { url: signed(`amqp://${stranger}`) }],
    ['rocketmq', { ...rocket, accessKey: secret('access'), secretKey: secret('key') }],
  ])
  const node = await startQoh({ args: ['--debug'], config: { app: { brokers, threads: { max: 1 } } } })
  await Promise.all(
    brokers.map(async ({ name: broker }) => {
      const parts = { broker, topic: 'orders', uri: endpoint.url }
      const answers = await Promise.all([
        node.api('POST', '/broker/subscription', subscription(parts)),
        node.api('POST', `/broker/publish/${broker}/orders`, 'one'),
      ])
      expect(answers.map(({ status }) => status)).toEqual([503, 503])
      expectClean(broker, JSON.stringify(answers))
      // This one is stored without the broker, so that a consumer meets the failure too.
      const fleeting = subscription({ ...parts, group: { messageModel: 'BROADCASTING', durable: false } })
      await node.subscribe(fleeting)
      await statusReaches(node, fleeting, { state: 'stalled' })
    }),
  )
  const { paths } = (await node.api('GET', '/docs/json')).body
  for (const path of ['/metrics', ...Object.keys(paths).filter((it) => paths[it].get && !it.includes('{'))])
    expectClean(path, JSON.stringify(await node.api('GET', path)))
  await node.stop()
  expectClean('the log', JSON.stringify(node.logs) + node.output())

  const schemes = { redis: 'redis', nats: 'nats', rabbitmq: 'amqp', rocketmq: 'grpc' }
  const unreadable = named(
    Object.entries(schemes).flatMap(([origin, scheme]) =>
      ['/', '?', '#'].map((cut) => [
        origin,
        { url: signed(`${scheme}://${stranger}`, `${secret('a')}:1${cut}${secret('b')}`) },
      ]),
    ),
  )
  const refused = await startQoh({ config: { app: { brokers: unreadable } } }).catch((error) => error)
  for (const index of unreadable.keys()) expect(refused.message).toContain(`app.brokers[${index}].config.url`)
  expectClean('a failed start', refused.message)
})

it('keeps the secrets of a masked document that is saved back, but not for another origin', async () => {
  const [{ node, endpoint, topic, subscribe }, elsewhere] = await Promise.all([startScene(), startEndpoint()])
  const path = pathOf(await subscribe({ method: secretsFor(endpoint.url) }))
  const shown = await call(node, 'GET', path)
  const saveAt = (uri) =>
    node.api('PUT', path, { ...shown, subscriptionMethod: { ...shown.subscriptionMethod, uri } })
  expect(shown.subscriptionMethod.uri).toBe(`${endpoint.url}/hooks/***?key=***`)

  const moved = await saveAt(`${elsewhere.url}/hooks/***?key=***`)
  expect(moved).toMatchObject({ status: 400, body: { details: expect.stringContaining('give it again') } })
  expect((await saveAt(`${endpoint.url}/v2/***?key=***`)).status).toBe(200)
  await produce(kafka, topic, ['one'])
  expect(await endpoint.received(1)).toMatchObject([
    { url: `/v2/${secret('path')}?key=${secret('query')}`, headers: { 'x-api-key': secret('header') } },
  ])
  expect(elsewhere.requests).toEqual([])
})
