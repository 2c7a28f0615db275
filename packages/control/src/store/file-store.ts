import { randomUUID } from 'node:crypto'
import { mkdir, open, readdir, readFile, rename, rm } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import pLimit from 'p-limit'
import { inStorageFolder, storeFolderIn } from './storage-folder.ts'
import type { Document, Found, Store, Watcher } from './store.ts'

const DOCUMENT = '.json'
const STAGED = '.staged'
const COMMITTED = '.committed'

/**
 * One file per document, for one node, so no write ever meets another's.
 *
 * Several documents are written into a folder `*.staged`. Renaming it to `*.committed` is the moment at
 * which they are all written: whoever finds such a folder moves its files into place.
 */
export class FileStore implements Store {
  readonly #folder: string
  readonly #openFiles = pLimit(32)
  /** Writes that took effect and then failed: their documents, and the folder that may still hold them. */
  readonly #unfinished = new Map<readonly Document[], string | undefined>()
  #watcher: Watcher | undefined
  #read = false

  constructor(storageFolder: string) {
    this.#folder = resolve(storeFolderIn(storageFolder))
  }

  open(watcher: Watcher): Promise<void> {
    this.#watcher = watcher
    return this.#explained('written', async () => {
      await mkdir(this.#folder, { recursive: true, mode: 0o700 })
      await this.#writeSynced(join(this.#folder, randomUUID() + STAGED), '')
      for (const name of await readdir(this.#folder)) {
        const path = join(this.#folder, name)
        if (name.endsWith(STAGED)) await rm(path, { recursive: true })
        if (name.endsWith(COMMITTED)) await this.#finish(path)
      }
    })
  }

  pull(): Promise<void> {
    return this.#explained('read', async () => {
      for (const [documents, committed] of this.#unfinished) {
        await this.#finish(committed)
        this.#unfinished.delete(documents)
        this.#watcher?.found(documents)
      }
      if (this.#read) return
      const files = (await readdir(this.#folder)).filter((file) => file.endsWith(DOCUMENT))
      this.#watcher?.found(await Promise.all(files.map((file) => this.#openFiles(() => this.#load(file)))))
      this.#read = true
    })
  }

  write(_group: string, documents: readonly Document[]): Promise<boolean> {
    return this.#explained('written', async () => {
      const committed = await this.#commit(documents)
      try {
        await this.#finish(committed)
      } catch (error) {
        this.#unfinished.set(documents, committed)
        this.#watcher?.nudge()
        throw error
      }
      return true
    })
  }

  forget({ name }: Omit<Document, 'text'>): Promise<void> {
    return this.#explained('written', () => rm(this.locate(name), { force: true }))
  }

  locate(name: string): string {
    return join(this.#folder, name + DOCUMENT)
  }

  async close(): Promise<void> {}

  /** A file that cannot be read counts as damaged, so that the others still run. */
  async #load(file: string): Promise<Found> {
    const text = await readFile(join(this.#folder, file), 'utf8').catch(() => '')
    return { name: file.slice(0, -DOCUMENT.length), text }
  }

  /** Gives the committed folder, where one was needed. */
  async #commit(documents: readonly Document[]): Promise<string | undefined> {
    const path = join(this.#folder, randomUUID())
    const staged = path + STAGED
    const [only] = documents
    try {
      if (only && documents.length === 1) {
        await this.#writeSynced(staged, only.text)
        await rename(staged, this.locate(only.name))
        return undefined
      }
      await mkdir(staged, { mode: 0o700 })
      await Promise.all(
        documents.map(({ name, text }) => this.#writeSynced(join(staged, name + DOCUMENT), text)),
      )
      await syncFolder(staged)
      await rename(staged, path + COMMITTED)
      return path + COMMITTED
    } catch (error) {
      // What cannot be removed now is removed at the next start.
      await rm(staged, { recursive: true, force: true }).catch(() => {})
      throw error
    }
  }

  async #finish(committed: string | undefined): Promise<void> {
    await syncFolder(this.#folder)
    if (committed === undefined) return
    for (const file of await readdir(committed)) await rename(join(committed, file), join(this.#folder, file))
    await syncFolder(this.#folder)
    await rm(committed, { recursive: true })
  }

  #writeSynced(path: string, text: string): Promise<void> {
    return this.#openFiles(async () => {
      const file = await open(path, 'wx', 0o600)
      try {
        await file.writeFile(text)
        await file.sync()
      } finally {
        await file.close()
      }
    })
  }

  #explained<T>(verb: 'read' | 'written', work: () => Promise<T>): Promise<T> {
    return inStorageFolder(this.#folder, verb, work)
  }
}

/** A rename outlasts a power cut only once its folder is synced. Windows cannot sync a folder. */
async function syncFolder(path: string): Promise<void> {
  if (process.platform === 'win32') return
  const folder = await open(path, 'r')
  try {
    await folder.sync()
  } finally {
    await folder.close()
  }
}
