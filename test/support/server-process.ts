import type { Child } from './child.ts'
import { removeFolder } from './reaper.ts'

export interface ServerProcess {
  /** Ends it and removes the data. */
  stop(): Promise<void>
  kill(): Promise<void>
  /** Again, on the same folder and port. */
  start(): Promise<void>
}

/** A server of one process, with its data in `folder`. It is ready once it has printed `readyLine`. */
export function serverProcess(
  folder: string,
  launch: () => Child,
  readyLine: RegExp,
  timeoutMs = 30_000,
): ServerProcess {
  let child: Child | undefined
  const kill = async (): Promise<void> => void (await child?.end('SIGKILL'))
  return {
    kill,
    async start() {
      if (child?.running) return
      const started = launch()
      child = started
      await started.ready(() => readyLine.test(started.output()), timeoutMs)
    },
    async stop() {
      await kill()
      await removeFolder(folder)
    },
  }
}
