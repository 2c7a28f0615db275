import { readdirSync, readFileSync } from 'node:fs'

/** Of one thread, or of all that are alive. The scheduler counts in nanoseconds, where `stat` has only ticks. */
export function cpuSeconds(pid: number, thread?: number): number {
  let nanoseconds = 0
  for (const task of thread ? [thread] : readdirSync(`/proc/${pid}/task`)) {
    try {
      nanoseconds += Number.parseInt(readFileSync(`/proc/${pid}/task/${task}/schedstat`, 'utf8'), 10)
    } catch {
      // The thread ended between the listing and the read.
    }
  }
  return nanoseconds / 1e9
}

export function memoryMb(pid: number, which: 'now' | 'peak' = 'now'): number {
  const field = which === 'now' ? 'VmRSS' : 'VmHWM'
  const [, kb] = new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8')) ?? []
  return Number(kb) / 1024
}
