import { STATUS_CODES } from 'node:http'
import type { Duplex } from 'node:stream'
import { Unavailable } from '@qoh/control'
import type { Log } from '@qoh/core'
import type { FastifyError, FastifyReply, FastifyRequest, HTTPMethods } from 'fastify'
import { type Failure, failure, STATUS_OF, sendFailure } from './envelope.ts'
import { TooManyUploads } from './uploads.ts'

export const BODY_LIMIT = 2 ** 20

const METHODS: HTTPMethods[] = ['GET', 'HEAD', 'POST', 'PUT', 'DELETE']

/** For whatever is thrown, by a handler or by fastify itself. */
export function answerError(log: Log, error: FastifyError, reply: FastifyReply): FastifyReply {
  const known = knownFailure(error, reply.request)
  if (!known) log.error({ err: error, route: reply.request.routeOptions.url }, 'a request failed')
  return sendFailure(reply, known ?? failure('INTERNAL_ERROR', "the node's log has the cause"))
}

function knownFailure(error: FastifyError, request: FastifyRequest): Failure | undefined {
  if (error instanceof Unavailable) return failure('UNAVAILABLE', error.message)
  if (error instanceof TooManyUploads) return failure('TOO_MANY_REQUESTS', error.message)
  if (error.code === 'FST_ERR_BAD_URL')
    return failure('ARGUMENT_NOT_VALID', 'the path is not percent-encoded UTF-8')
  if (error.code === 'FST_ERR_MAX_PARAM_LENGTH') return failure('NOT_FOUND', 'no id is that long')
  if (error.statusCode === 413)
    return failure('BODY_TOO_LARGE', `the body may have at most ${request.routeOptions.bodyLimit} bytes`)
  return error.statusCode && error.statusCode < 500 ? failure('ARGUMENT_NOT_VALID', error.message) : undefined
}

export function answerNoRoute({ server, method, url }: FastifyRequest, reply: FastifyReply): FastifyReply {
  const path = url.replace(/\?.*/s, '')
  const allowed = METHODS.filter((other) => server.findRoute({ method: other, url: path })).join(', ')
  if (allowed === '')
    return sendFailure(reply, failure('NOT_FOUND', `there is nothing at ${path}; see /docs`))
  const details = `${path} takes ${allowed}, not ${method}`
  return sendFailure(reply.header('allow', allowed), failure('METHOD_NOT_SUPPORTED', details))
}

/** Node could not read the request, so there is only the socket to answer on. */
export function answerUnreadable({ code }: NodeJS.ErrnoException, socket: Duplex): void {
  const body =
    code === 'HPE_HEADER_OVERFLOW'
      ? failure('HEADERS_TOO_LARGE', 'the path and the headers are too long')
      : code === 'ERR_HTTP_REQUEST_TIMEOUT'
        ? failure('REQUEST_TIMEOUT', 'the request did not arrive in time')
        : failure('ARGUMENT_NOT_VALID', 'the request is not valid HTTP; a path must be percent-encoded')
  const [status, text] = [STATUS_OF[body.reason], JSON.stringify(body)]
  const head = [
    `HTTP/1.1 ${status} ${STATUS_CODES[status]}`,
    'content-type: application/json',
    'connection: close',
  ]
  if (socket.writable) socket.write([...head, `content-length: ${text.length}`, '', text].join('\r\n'))
  socket.destroy()
}
