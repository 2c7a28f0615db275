import { readFileSync } from 'node:fs'
import { EXIT, Fault } from '../fault.ts'

/** For a node with `server.ssl.client-auth: need`. One file may hold both the certificate and its key. */
export function clientCertificate(env: NodeJS.ProcessEnv): { cert: Buffer; key: Buffer } | undefined {
  const { QOH_CERT: cert, QOH_KEY: key } = env
  if (!cert) return undefined
  try {
    const files = { cert: readFileSync(cert), key: readFileSync(key || cert) }
    process.getBuiltinModule('node:tls').createSecureContext(files)
    return files
  } catch (error) {
    // Only the code: the message would quote the variable, where someone may have put the key itself.
    const { code } = error as NodeJS.ErrnoException
    throw new Fault(
      `QOH_CERT and QOH_KEY must name PEM files with a certificate and its unencrypted key (${code})`,
      EXIT.usage,
    )
  }
}
