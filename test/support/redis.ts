import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { launch } from './child.ts'
import { freePort, LOOPBACK, requireFree } from './ports.ts'
import { program } from './programs.ts'
import { scratchFolder } from './reaper.ts'
import { type ServerProcess, serverProcess } from './server-process.ts'

export interface RedisOptions {
  readonly port?: number
  /** They win over ours. Without `--appendonly yes`, a restart comes back empty. */
  readonly args?: readonly string[]
}

export interface RedisServer extends ServerProcess {
  readonly url: string
  readonly port: number
}

export async function startRedis(options: RedisOptions = {}): Promise<RedisServer> {
  const port = options.port ?? (await freePort())
  await requireFree(port)
  const folder = scratchFolder('redis')
  const args = ['--port', String(port), '--bind', LOOPBACK, '--dir', folder, '--save', '']
  const launchRedis = () => launch(program('redis-server'), [...args, ...(options.args ?? [])])
  // The log line holds whatever password or TLS set-up `args` ask for; a PING would not.
  const server = serverProcess(folder, launchRedis, /ready to accept connections/i)
  await server.start()
  return { ...server, url: `redis://${LOOPBACK}:${port}`, port }
}

export interface Sentinel {
  readonly port: number
  output(): string
  stop(): Promise<void>
}

/** One that decides alone, for a master that it calls `main`. It is ready once it has found a replica. */
export async function startSentinel(masterPort: number, settings: readonly string[] = []): Promise<Sentinel> {
  const port = await freePort()
  const file = join(scratchFolder('sentinel'), 'sentinel.conf')
  const lines = [
    `port ${port}`,
    `bind ${LOOPBACK}`,
    `sentinel monitor main ${LOOPBACK} ${masterPort} 1`,
    'sentinel down-after-milliseconds main 2000',
    'sentinel failover-timeout main 5000',
    ...settings,
  ]
  writeFileSync(file, `${lines.join('\n')}\n`)
  const child = launch(program('redis-server'), [file, '--sentinel'])
  await child.ready(() => child.output().includes('+slave'), 30_000)
  return {
    port,
    output: child.output,
    async stop() {
      await child.end('SIGKILL')
    },
  }
}
