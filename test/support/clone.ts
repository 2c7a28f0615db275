import { cpSync, existsSync } from 'node:fs'
import { join } from 'node:path'
import { run } from './child.ts'
import { ROOT } from './paths.ts'
import { scratchFolder } from './reaper.ts'

const git = (cwd: string, ...args: string[]): Promise<string> => run('git', args, { cwd })

async function commitWorkingTree(): Promise<string> {
  const folder = scratchFolder('repository')
  const files = (await git(ROOT, 'ls-files', '-z', '--cached', '--others', '--exclude-standard')).split('\0')
  for (const file of files.filter((it) => it && existsSync(join(ROOT, it))))
    cpSync(join(ROOT, file), join(folder, file))
  await git(folder, 'init')
  await git(folder, 'add', '--all')
  const settings = ['user.name=test', 'user.email=test@localhost', 'commit.gpgsign=false']
  await git(folder, ...settings.flatMap((it) => ['-c', it]), 'commit', '-m', 'The working tree')
  return folder
}

let made: Promise<string> | undefined

/** The working tree as a repository, so that what is not yet committed is tested too. */
export function repository(): Promise<string> {
  made ??= commitWorkingTree()
  return made
}

/** A new folder with a fresh clone of it. */
export async function clone(): Promise<string> {
  const folder = scratchFolder('clone')
  await git(folder, 'clone', await repository(), '.')
  return folder
}
