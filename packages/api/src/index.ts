export { hasTokens, type Tokens } from './guard.ts'
export { Api } from './server.ts'
