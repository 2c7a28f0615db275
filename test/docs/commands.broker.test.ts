import { expect, test } from 'vitest'
import { run } from '../support/child.ts'
import { QOH_BIN } from '../support/qoh.ts'
import { PAGES, pageAt } from './pages.ts'

const helpOf = (...words) => run(process.execPath, [QOH_BIN, ...words, '--help'])
const flagsIn = (text) => text.match(/(?<![\w-])--[a-z][a-z-]*/g) ?? []

test('the manual has every command, and names no command or option that qoh lacks', async () => {
  const listed = [...(await helpOf()).matchAll(/^ {2}([a-z-]+) +(?:\[options\]|list)/gm)]
  const helps = new Map()
  for (const [, command] of listed) helps.set(command, flagsIn(await helpOf(command)))
  expect(helps.size).toBeGreaterThan(10)
  const { spans } = pageAt('docs/cli.md')
  expect([...helps.keys()].filter((command) => !spans.includes(command))).toEqual([])

  const known = [...helps.values()].flat()
  const options = spans.filter((span) => span.startsWith('--')).flatMap(flagsIn)
  expect(options.filter((flag) => !known.includes(flag))).toEqual([])

  for (const span of PAGES.flatMap((page) => page.spans)) {
    const [, command] = /^qoh ([a-z][a-z-]*)/.exec(span) ?? []
    if (!command) continue
    expect([...helps.keys()], span).toContain(command)
    for (const flag of flagsIn(span)) expect(helps.get(command), span).toContain(flag)
  }
})
