export { ConfigError } from './config-error.ts'
export { type Config, loadConfig } from './load.ts'
