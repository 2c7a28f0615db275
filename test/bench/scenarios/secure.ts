import { randomBytes } from 'node:crypto'
import { createAuthority } from '../../support/certificates.ts'
import { qoh, qohWith } from '../contenders.ts'
import { type Bench, printShare } from '../report.ts'
import { takeTurns } from '../turns.ts'
import { CPU_RATE, RATE } from '../workload.ts'
import { againstBareLoop, SMALL } from './throughput.ts'

const CONCURRENCY = 100
const WORKLOAD = { ...SMALL, concurrency: CONCURRENCY }
const LOAD = `110 B, 8 partitions, concurrencyFactor ${CONCURRENCY}`

export async function signing(bench: Bench): Promise<void> {
  const method = { signingSecrets: [`whsec_${randomBytes(32).toString('base64')}`] }
  const { plain, signed } = await takeTurns(bench, `Signing: ${LOAD}`, {
    plain: [qoh, WORKLOAD],
    signed: [qohWith(method), WORKLOAD],
  })
  printShare('signed against plain', signed?.[RATE], plain?.[RATE])
  printShare('the same per CPU-second', signed?.[CPU_RATE], plain?.[CPU_RATE])
}

export async function https(bench: Bench): Promise<void> {
  await againstBareLoop(bench, `HTTPS: ${LOAD}`, { ...WORKLOAD, authority: createAuthority() })
}
