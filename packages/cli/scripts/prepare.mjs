// npm runs this after `npm install` in a checkout, before `npm pack`, in its own clone of a git URL, and at
// a checkout's first `npx qoh`.
import { existsSync, rmSync, writeFileSync } from 'node:fs'
import './install.mjs'
import { licences } from './licences.mjs'

const dist = new URL('../../../dist/', import.meta.url)

// `npx qoh` in another terminal may be running from this build.
if (process.env.npm_command === 'exec' && existsSync(new URL('qoh.js', dist))) process.exit(0)

// A running node loads its chunks late, so only an install or a pack clears the old ones away.
rmSync(dist, { recursive: true, force: true })
await import('../build.mjs')
writeFileSync(new URL('THIRD-PARTY-LICENSES.txt', dist), licences())
