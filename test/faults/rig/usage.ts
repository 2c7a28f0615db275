import { readdirSync, readlinkSync } from 'node:fs'
import { memoryMb } from '../../bench/process-usage.ts'
import type { QohNode } from '../../support/qoh.ts'
import type { Recorder } from '../history.ts'

const EVERY_MS = 2000

function isSocket(path: string): boolean {
  try {
    return readlinkSync(path).startsWith('socket:')
  } catch {
    // It was closed after the listing.
    return false
  }
}

/** Records what the node uses, until the function that it gives is called. */
export function watchUsage(node: QohNode, record: Recorder): () => void {
  const { pid } = node
  const files = `/proc/${pid}/fd`
  const timer = setInterval(() => {
    if (!node.running || node.pid !== pid) return
    record({
      type: 'usage',
      at: Date.now(),
      memoryMb: Math.round(memoryMb(pid)),
      threads: readdirSync(`/proc/${pid}/task`).length,
      sockets: readdirSync(files).filter((file) => isSocket(`${files}/${file}`)).length,
    })
  }, EVERY_MS)
  return () => clearInterval(timer)
}
