import { mkdir } from 'node:fs/promises'
import { inStorageFolder, storeFolderIn } from '@qoh/control'

/** The file store is for one node: a second would overwrite its files, and deliver its broadcasts again. */
export async function lockStorage(directory: string): Promise<() => Promise<void>> {
  // Loaded here, so that a node which stores in Redis does without lmdb.
  const { lockFolder } = await import('@qoh/embedded/folder-lock')
  const folder = storeFolderIn(directory)
  return inStorageFolder(folder, 'written', async () => {
    await mkdir(folder, { recursive: true, mode: 0o700 })
    return lockFolder(folder)
  })
}
