import { setTimeout as sleep } from 'node:timers/promises'
import { until } from '../../support/until.ts'
import { CLUSTER, LONE, STEADY } from '../rig/nodes.ts'
import type { Rig } from '../rig/rig.ts'
import { documentOf, TIMEOUT_MS } from '../workload.ts'
import { feedOf, type Kind, type Kinds } from './kind.ts'

const PEERS = CLUSTER.filter((name) => name !== STEADY)
const RESTARTED = [...PEERS, LONE]

const prepare: Kind['prepare'] = ({ receiver }, { target }) => receiver.ambush(target)

/** A node refuses to start while Redis is away, so this tries again, as a service manager would. */
async function restart(rig: Rig, name: string): Promise<void> {
  const { qoh } = rig.node(name)
  await until(() => qoh.start().then(() => true), { timeoutMs: 180_000, everyMs: 2000 })
}

/** `preload.cjs` turns the signal into a fault in one consumer thread. */
function threadFault(signal: NodeJS.Signals, sparesProcess: boolean): Kind {
  return {
    targets: RESTARTED,
    seconds: [0, 0],
    prepare,
    async strike(rig, { target }) {
      const { qoh, threadsLost } = rig.node(target)
      const before = threadsLost()
      // A node with no consumer at work takes no notice, and is asked again.
      let askedAt = Number.NEGATIVE_INFINITY
      await until(
        () => {
          if (threadsLost() > before || !qoh.running) return true
          if (Date.now() - askedAt < 10_000) return false
          askedAt = Date.now()
          process.kill(qoh.pid, signal)
          return false
        },
        { what: `a thread of node ${target} to end`, timeoutMs: 180_000 },
      )
      if (!sparesProcess) await restart(rig, target)
      return { crashes: target }
    },
  }
}

function freeze(seconds: Kind['seconds']): Kind {
  return {
    targets: PEERS,
    seconds,
    prepare,
    async strike(rig, { target, forMs }) {
      const { pid } = rig.node(target).qoh
      const from = Date.now()
      process.kill(pid, 'SIGSTOP')
      await sleep(forMs)
      process.kill(pid, 'SIGCONT')
      return Date.now() - from >= TIMEOUT_MS ? { crashes: target, cutsOff: [target] } : undefined
    },
  }
}

export const QOH_FAULTS: Kinds = {
  'node-kill': {
    targets: RESTARTED,
    seconds: [0, 12],
    prepare,
    async strike(rig, { target, forMs }) {
      await rig.node(target).qoh.kill()
      await sleep(forMs)
      await restart(rig, target)
      return { crashes: target }
    },
  },
  'node-stop': {
    targets: RESTARTED,
    seconds: [0, 5],
    prepare,
    async strike(rig, { target, forMs }) {
      const code = await rig.node(target).qoh.stop()
      await sleep(forMs)
      await restart(rig, target)
      if (code !== 0) throw new Error(`Node ${target} ended with ${code} on SIGTERM`)
      return undefined
    },
  },
  'node-freeze': freeze([14, 20]),
  // Around the length of a lease, and well within a session.
  'node-stutter': freeze([2, 6]),
  'thread-crash': threadFault('SIGUSR2', true),
  'thread-out-of-heap': threadFault('SIGURG', false),
  'disk-full': {
    targets: [LONE],
    seconds: [6, 14],
    prepare,
    async strike(rig, { forMs }) {
      const { pid } = rig.node(LONE).qoh
      const { stream } = feedOf(rig, 'embedded')
      await rig.disk.fill(pid)
      // A change gives the file store something to write.
      let stored = false
      const document = documentOf(stream, `${rig.receiver.url}/${Date.now()}`)
      const change = rig.operate(stream, 'PUT', '', document).then(() => {
        stored = true
      })
      await sleep(forMs)
      const storedWhileFull = stored
      await rig.disk.free(pid)
      await change
      if (storedWhileFull) throw new Error('A change got 200 while the disk was full')
      return { cutsOff: [LONE] }
    },
  },
}
