import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import Slugger from 'github-slugger'
import { marked } from 'marked'
import { ROOT } from '../support/paths.ts'

/** A page's path from the root, with what it holds. A block's `section` is written as a link to it. */
function read(path) {
  const text = readFileSync(join(ROOT, path), 'utf8')
  const page = { path, text, anchors: [], links: [], spans: [], blocks: [] }
  const slugger = new Slugger()
  marked.walkTokens(marked.lexer(text), (token) => {
    if (token.type === 'heading') page.anchors.push(slugger.slug(token.text))
    else if (token.type === 'link' || token.type === 'image') page.links.push(token.href)
    else if (token.type === 'codespan') page.spans.push(token.text)
    else if (token.type === 'code')
      page.blocks.push({
        section: `${path}#${page.anchors.at(-1)}`,
        language: token.lang ?? '',
        text: token.text,
      })
  })
  return page
}

const docs = readdirSync(join(ROOT, 'docs'), { recursive: true }).filter((file) => file.endsWith('.md'))

export const PAGES = ['README.md', ...docs.sort().map((file) => `docs/${file}`)].map(read)

export const pageAt = (path) => PAGES.find((page) => page.path === path)

export const blocksIn = (section) =>
  PAGES.flatMap(({ blocks }) => blocks).filter((block) => block.section === section)

/** A block's lines, without their comments. */
export const commandsIn = (text) => text.split('\n').map((line) => line.replace(/ +# .*/, ''))
