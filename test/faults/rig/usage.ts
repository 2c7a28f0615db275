import { readdirSync, readlinkSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { memoryMb } from '../../bench/process-usage.ts'
import type { Usage } from '../history.ts'

const SAMPLES = 11
const EVERY_MS = 1000

function isSocket(path: string): boolean {
  try {
    return readlinkSync(path).startsWith('socket:')
  } catch {
    // It was closed after the listing.
    return false
  }
}

export function usageOf(pid: number): Usage {
  const files = `/proc/${pid}/fd`
  return {
    memoryMb: Math.round(memoryMb(pid)),
    threads: readdirSync(`/proc/${pid}/task`).length,
    sockets: readdirSync(files).filter((file) => isSocket(`${files}/${file}`)).length,
  }
}

/** The medians of ten seconds. */
export async function levelOf(pid: number): Promise<Usage> {
  const samples: Usage[] = []
  while (samples.push(usageOf(pid)) < SAMPLES) await sleep(EVERY_MS)
  const median = (what: keyof Usage): number =>
    samples.map((sample) => sample[what]).sort((one, other) => one - other)[SAMPLES >> 1] as number
  return { memoryMb: median('memoryMb'), threads: median('threads'), sockets: median('sockets') }
}
