// A separate entry point, for a program that reads and checks subscriptions without running a node.
export { decodeEntry, type Entry, type Member } from './entry.ts'
export { Group } from './group.ts'
export { conflictIn } from './group-rules.ts'
export { readOldFiles } from './old-files.ts'
export { mask, unmask } from './secrets.ts'
export { storeFolderIn } from './store/storage-folder.ts'
export { successorOf } from './succession.ts'
