import { createHash, randomBytes } from 'node:crypto'
import { readFile } from 'node:fs/promises'
import { promisify } from 'node:util'
import { gzip } from 'node:zlib'
import type { FastifyInstance } from 'fastify'
import { lazily } from './lazily.ts'

/** The build puts it beside the bundle that holds this code. */
const FOLDER = new URL('console/', import.meta.url)

const TYPES: Readonly<Record<string, string>> = {
  'main.js': 'text/javascript; charset=utf-8',
  'styles.css': 'text/css; charset=utf-8',
  'icon.svg': 'image/svg+xml',
  'inter-latin-wght-normal.woff2': 'font/woff2',
}

/** The files hold no data, and the page is what asks for the token. */
const OPEN = { config: { needs: 'nothing' } } as const

interface Asset {
  readonly plain: Buffer
  readonly zipped: Buffer
  readonly etag: string
}

/** The UI library writes its theme as a style element, hence the nonce. Scripts get none. */
function policy(styleNonce: string): string {
  return [
    "default-src 'none'",
    "script-src 'self'",
    `style-src 'self' 'nonce-${styleNonce}'`,
    "img-src 'self'",
    "font-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join('; ')
}

async function load(name: string): Promise<Asset> {
  const plain = await readFile(new URL(name, FOLDER))
  const etag = `W/"${createHash('sha256').update(plain).digest('base64url')}"`
  return { plain, zipped: await promisify(gzip)(plain), etag }
}

export function serveConsole(app: FastifyInstance): void {
  app.get('/', OPEN, async (_request, reply) => {
    const nonce = randomBytes(16).toString('base64')
    const page = await readFile(new URL('index.html', FOLDER), 'utf8')
    return reply
      .headers({
        'content-security-policy': policy(nonce),
        'cross-origin-opener-policy': 'same-origin',
        'referrer-policy': 'same-origin',
        'x-frame-options': 'DENY',
      })
      .type('text/html; charset=utf-8')
      .send(page.replace('STYLE_NONCE', nonce))
  })

  for (const [name, type] of Object.entries(TYPES)) {
    const asset = lazily(() => load(name))
    app.get(`/console/${name}`, OPEN, async ({ headers }, reply) => {
      const { plain, zipped, etag } = await asset()
      reply.headers({ 'cache-control': 'no-cache', etag, vary: 'accept-encoding' })
      if (headers['if-none-match'] === etag) return reply.code(304).send()
      const zips = /\bgzip\b(?!\s*;\s*q=0(\.0*)?\s*(,|$))/.test(`${headers['accept-encoding']}`)
      if (zips) reply.header('content-encoding', 'gzip')
      return reply.type(type).send(zips ? zipped : plain)
    })
  }
}
