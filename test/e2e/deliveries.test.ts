import { randomBytes } from 'node:crypto'
import { createServer } from 'node:https'
import { Webhook } from 'standardwebhooks'
import { expect, inject, onTestFinished, test } from 'vitest'
import { createAuthority } from '../support/certificates.ts'
import { freePort, produce, startEndpoint, startQoh, total, until } from '../support/in-test.ts'
import { listen } from '../support/ports.ts'
import { numbers, pathOf } from './calls.ts'
import { startScene } from './scene.ts'

const kafka = inject('kafka')
const newSecret = () => `whsec_${randomBytes(32).toString('base64')}`

function verifies(secret, { body, headers }) {
  try {
    new Webhook(secret).verify(body, headers)
    return true
  } catch {
    return false
  }
}

function stalled(node, document, words) {
  return until(
    async () => {
      const status = await node.status(document)
      return status.state === 'stalled' && status.reason.includes(words) && status
    },
    { what: `a stall with "${words}"`, everyMs: 100 },
  )
}

test('the official library verifies deliveries: single, retried, in a rotation, and batched', async () => {
  const { node, endpoint, topic, subscribe, committed } = await startScene()
  const [old, next] = [newSecret(), newSecret()]
  const document = await subscribe({ method: { signingSecrets: [old] } })
  endpoint.handler = ({ headers }) => (headers['qoh-attempt'] === '1' ? 500 : 204)

  /** Changes what GET gave, masks and all. Gives the two attempts that follow. */
  async function deliver(change, messages = ['{"a":"ü"}']) {
    const { data } = (await node.api('GET', pathOf(document))).body
    const changed = { ...data, subscriptionMethod: { ...data.subscriptionMethod, ...change } }
    expect((await node.api('PUT', pathOf(document), changed)).status).toBe(200)
    await produce(kafka, topic, messages)
    await committed(document)
    const attempts = endpoint.requests.splice(0)
    expect(attempts.map(({ headers }) => headers['webhook-id'])).toEqual(
      Array(2).fill(attempts[0].headers['webhook-id']),
    )
    return attempts
  }
  const verifiedBy = (attempts) =>
    [old, next].filter((secret) => attempts.every((one) => verifies(secret, one)))

  const single = await deliver({})
  expect(verifiedBy(single)).toEqual([old])
  expect(single[0].headers['webhook-id']).toBe(single[0].headers['idempotency-key'])
  expect(verifies(old, { ...single[0], body: '{}' })).toBe(false)
  expect(verifiedBy(await deliver({ signingSecrets: [next, '***'] }))).toEqual([old, next])
  const batch = { maxMessages: 3, maxWaitMs: 60_000 }
  const batched = await deliver({ signingSecrets: [next], batch }, numbers(0, 3))
  expect(verifiedBy(batched)).toEqual([next])
  expect(JSON.parse(batched[1].body)).toHaveLength(3)
})

test('token trouble under load costs one refresh, and no message', async () => {
  const { node, endpoint, topic, subscribe, committed } = await startScene()
  const issuer = await startEndpoint((_request, response) => response.writeHead(503).end())
  const oauth2 = { tokenUrl: `${issuer.url}/token`, clientId: 'qoh', clientSecret: 'MARKER' }
  const document = await subscribe({
    config: { concurrencyFactor: 50 },
    method: { oauth2, retryBeforeCommit: 1 },
  })
  await produce(kafka, topic, numbers(0, 2000))
  await stalled(node, document, `no OAuth2 token: ${issuer.url} answered HTTP 503`)

  let issued = 0
  const delivered = []
  // The first token is revoked after 1000 messages.
  endpoint.handler = ({ headers, body }) => {
    if (headers.authorization !== `Bearer MARKER-${delivered.length < 1000 ? 1 : 2}`) return 401
    delivered.push(`${body}`)
    return 204
  }
  issuer.handler = (_request, response) =>
    response.end(`{"access_token":"MARKER-${++issued}","expires_in":3600}`)
  await committed(document)
  expect(delivered.sort()).toEqual(numbers(0, 2000).sort())
  expect(issued).toBe(2)
  expect(total(await node.metrics(), 'qoh_attempts_total', { result: '4xx' })).toBe(0)
  expect(JSON.stringify(node.logs)).not.toContain('MARKER')
})

test('it delivers over mutual TLS, with the credentials of the uri', async () => {
  const { topic, subscribe, committed } = await startScene()
  const authority = createAuthority()
  const seen = []
  const server = createServer(
    { ...authority.issue(), ca: authority.cert, requestCert: true },
    (request, response) => {
      seen.push([request.socket.getPeerCertificate().subject.CN, request.headers.authorization])
      response.end()
    },
  )
  const port = await freePort()
  await listen(server, port)
  onTestFinished(() => server.close().closeAllConnections())
  const { cert, key } = authority.issue({ name: 'mailer', keyType: 'rsa' })
  const tls = { ca: authority.cert, cert, key }
  const document = await subscribe({ uri: `https://anna:p%40ss@127.0.0.1:${port}/`, method: { tls } })
  await produce(kafka, topic, ['a'])
  await committed(document)
  expect(seen).toEqual([['mailer', `Basic ${btoa('anna:p@ss')}`]])
})

test('a denied address is refused by name, and stalls a stored subscription without using up its messages', async () => {
  const env = {}
  const { node, endpoint, topic, describe, subscribe, committed } = await startScene({ env })
  const document = await subscribe({ method: { retryBeforeCommit: 1 } })
  const restart = async (deny) => {
    env.APP_DELIVERY_DENY = deny
    await node.stop()
    await node.start()
  }

  await restart('127.0.0.1')
  const { status, body } = await node.api('POST', '/broker/subscription', describe())
  expect(status).toBe(400)
  expect(JSON.stringify(body.details)).toMatch(/subscriptionMethod\.uri.*app\.delivery\.deny/)
  await produce(kafka, topic, ['a', 'b'])
  await until(async () => total(await node.metrics(), 'qoh_attempts_total', { result: 'network' }) >= 6)
  await stalled(node, document, 'is in app.delivery.deny')
  expect(endpoint.requests).toEqual([])

  await restart('')
  await committed(document)
  expect(endpoint.bodies()).toEqual(['a', 'b'])
})

test("a subscription cannot use its own node's API, nor another's", async () => {
  const [{ node, topic, describe, subscribe }, other] = await Promise.all([startScene(), startQoh()])
  const own = await node.api(
    'POST',
    '/broker/subscription',
    describe({ uri: `${node.url}/broker/subscription` }),
  )
  expect([own.status, JSON.stringify(own.body)]).toEqual([400, expect.stringContaining("qoh's own API")])

  const document = await subscribe({ uri: `${other.url}/broker/subscription` })
  await produce(kafka, topic, [JSON.stringify(describe())])
  await stalled(node, document, 'HTTP 403')
  expect((await other.api('GET', '/broker/subscription')).body.data).toEqual([])

  const published = await other.api('POST', `/broker/publish/Kafka/${topic}`, 'a', { 'QOH-Consumer': 'a_b' })
  expect(published.status).toBe(200)
})
