import { rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { launch, run } from '../../support/child.ts'
import { program } from '../../support/programs.ts'
import { scratchFolder } from '../../support/reaper.ts'

export interface SmallDisk {
  readonly folder: string
  /** The command through which a process must start to see it. */
  readonly through: readonly string[]
  /** For the report. */
  readonly method: string
  /** `pid` is the process that writes to it. */
  fill(pid: number): Promise<void>
  free(pid: number): Promise<void>
  stop(): Promise<unknown>
}

const MOUNT = 'mount -t tmpfs -o "size=$2" tmpfs "$1" && echo mounted && exec sleep infinity'

/**
 * A tmpfs in a user namespace, which needs no root and goes with the process that holds it. Where the system
 * allows none, a limit on the size of files makes every write fail instead.
 */
export async function startSmallDisk(bytes: number): Promise<SmallDisk> {
  const mountPoint = scratchFolder('disk')
  const namespace = ['--user', '--map-root-user', '--mount']
  const holder = launch(program('unshare'), [...namespace, 'sh', '-c', MOUNT, 'sh', mountPoint, `${bytes}`])
  try {
    await holder.ready(() => holder.output().includes('mounted'), 30_000)
  } catch {
    const limit = async (pid: number, size: string): Promise<void> => {
      await run(program('prlimit'), [`--pid=${pid}`, `--fsize=${size}:`])
    }
    return {
      folder: mountPoint,
      through: [],
      method: `a file size limit of 0, since no tmpfs can be mounted (${holder.output().trim()})`,
      fill: (pid) => limit(pid, '0'),
      free: (pid) => limit(pid, 'unlimited'),
      stop: async () => {},
    }
  }
  const ballast = join(`/proc/${holder.pid}/root`, mountPoint, 'ballast')
  return {
    folder: mountPoint,
    through: [program('nsenter'), `--target=${holder.pid}`, '--user', '--mount', '--preserve-credentials'],
    method: 'a tmpfs, filled to the last byte',
    fill: () =>
      writeFile(ballast, Buffer.alloc(bytes)).catch((error) => {
        if (error.code !== 'ENOSPC') throw error
      }),
    free: () => rm(ballast),
    stop: () => holder.end('SIGKILL'),
  }
}
