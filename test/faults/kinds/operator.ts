import { setTimeout as sleep } from 'node:timers/promises'
import { documentOf, INSTANCES } from '../workload.ts'
import { feedOf, type Kind, type Kinds } from './kind.ts'

const targets = ['keyed', 'batched', 'strict']

function resize(instances: number): Kind {
  return {
    targets,
    seconds: [4, 10],
    async strike(rig, { target, forMs }) {
      const { stream } = feedOf(rig, target)
      await rig.operate(stream, 'PUT', '', documentOf(stream, rig.receiver.url, instances))
      await sleep(forMs)
      await rig.operate(stream, 'PUT', '', documentOf(stream, rig.receiver.url))
      return undefined
    },
  }
}

export const OPERATOR_FAULTS: Kinds = {
  update: {
    targets,
    seconds: [0, 0],
    async strike(rig, { target }) {
      const { stream } = feedOf(rig, target)
      await rig.operate(stream, 'PUT', '', documentOf(stream, `${rig.receiver.url}/${Date.now()}`))
      return undefined
    },
  },
  pause: {
    targets,
    seconds: [0, 10],
    async strike(rig, { target, forMs }) {
      const { stream } = feedOf(rig, target)
      await rig.operate(stream, 'POST', '/pause')
      await sleep(forMs)
      await rig.operate(stream, 'POST', '/resume')
      return undefined
    },
  },
  'fewer-instances': resize(1),
  'more-instances': resize(INSTANCES + 2),
}
