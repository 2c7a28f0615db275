export { createLog, type LogLevel } from './log.ts'
export { checkMethod, loadBroker } from './registry.ts'
export { Supervisor } from './supervisor.ts'
