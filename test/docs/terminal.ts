import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { onTestFinished } from 'vitest'
import { launch } from '../support/child.ts'
import { freePort, program, run, scratchFolder, startEndpoint, startQoh, until } from '../support/in-test.ts'
import { QOH_BIN } from '../support/qoh.ts'

const USUAL_PORTS = /\b(8080|9000|9092)\b/g
const READY = /^ready$|qoh is ready|^Listening at/m

/** A reader's shell, with `qoh` installed. Free ports stand in for the manual's, unless `ports` gives one. */
export async function openTerminal({
  cwd = scratchFolder('reader'),
  ports: given = {},
  env: more = {},
} = {}) {
  const ports = { 8080: await freePort(), 9000: await freePort(), 9092: await freePort(), ...given }
  const bin = scratchFolder('bin')
  symlinkSync(QOH_BIN, join(bin, 'qoh'))
  for (const name of ['curl', 'openssl']) symlinkSync(program(name), join(bin, name))
  const url = `http://127.0.0.1:${ports[8080]}`
  const env = {
    PATH: bin + delimiter + process.env.PATH,
    SERVER_PORT: `${ports[8080]}`,
    QOH_URL: url,
    no_proxy: '127.0.0.1',
    ...more,
  }
  const local = (text) => {
    const foreign = /https?:\/\/(?!127\.0\.0\.1:)\S+/.exec(text)
    if (foreign) throw new Error(`${foreign} is not on loopback: the case must replace it`)
    return text.replace(USUAL_PORTS, (port) => `${ports[port]}`)
  }
  const shell = (script) => ['bash', ['-e', '-o', 'pipefail', '-c', local(script)]]

  return {
    cwd,
    url,
    local,
    save(name, text) {
      mkdirSync(dirname(join(cwd, name)), { recursive: true })
      writeFileSync(join(cwd, name), local(text))
    },
    /** Gives standard output, and rejects at the first command that fails. */
    run: (script, extra = {}) => run(...shell(script), { cwd, env: { ...env, ...extra } }),
    /** For a command that keeps running. `interrupt` is Ctrl-C. */
    async start(command, ready = READY, extra = {}) {
      const child = launch(...shell(command), { cwd, env: { ...env, ...extra } })
      const interrupt = async () => {
        if (child.running) process.kill(-child.pid, 'SIGINT')
        await child.exited
      }
      onTestFinished(interrupt)
      await child.ready(() => ready.test(child.output()), 170_000)
      return { output: child.output, interrupt }
    },
  }
}

/** A node and an endpoint at the manual's addresses. Its "Kafka" is embedded, so that topic names are its own. */
export async function scene(options = {}) {
  const broker = { name: 'Kafka', origin: 'embedded' }
  const [node, endpoint] = await Promise.all([startQoh({ broker, ...options }), startEndpoint()])
  const terminal = await openTerminal({ ports: { 8080: new URL(node.url).port, 9000: endpoint.port } })
  /** billing/orders, as the manual calls its subscription. */
  const subscribe = async (method = {}, topic = {}) => {
    const document = {
      id: 'orders',
      group: { id: 'billing' },
      broker: 'Kafka',
      topics: [{ name: 'orders', ...topic }],
      subscriptionMethod: { uri: endpoint.url, ...method },
    }
    await node.subscribe(document)
    return document
  }
  const publish = (items) => node.api('POST', '/broker/publish/Kafka/orders/batch', items)
  return { node, endpoint, terminal, subscribe, publish }
}

/** It reads offsets 1200 to 1240, and the endpoint refuses the first for as long as its handler stays. */
export async function stuckScene() {
  const made = await scene()
  const { node, endpoint, subscribe, publish } = made
  endpoint.handler = ({ body }) => (`${body}` === '1200' ? 500 : 204)
  const items = Array.from({ length: 1241 }, (_, value) => ({ value }))
  await publish(items.slice(0, 1200))
  const document = await subscribe({ delayOnErrorMs: 50 })
  await publish(items.slice(1200))
  await until(async () => {
    const { state, lag } = await node.status(document)
    return state === 'stalled' && lag === 41
  })
  return { ...made, document }
}
