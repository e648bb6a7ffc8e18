// The server can start programs, so only the page at the address that it printed may talk to it.
import { timingSafeEqual } from 'node:crypto';
import type { MiddlewareHandler } from 'hono';
import { hashText } from '../io/hash.js';

/** Any port, since an SSH tunnel may use another. A name that merely resolves to this machine is refused. */
const LOOPBACK = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/;

const HEADERS = {
  'cache-control': 'no-store',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
  'x-frame-options': 'DENY',
};

export function guard(token: string): MiddlewareHandler {
  const digest = (text: string): Buffer => Buffer.from(hashText(text));
  return async (context, next) => {
    const { req: request } = context;
    for (const [name, value] of Object.entries(HEADERS)) context.header(name, value);
    const [host = '', origin] = [request.header('host'), request.header('origin')];
    if (!LOOPBACK.test(host)) return context.json({ error: 'Only an address of this machine is served.' }, 403);
    if (origin !== undefined && origin !== `http://${host}`)
      return context.json({ error: 'Another site may not use this server.' }, 403);
    if (!timingSafeEqual(digest(request.query('token') ?? ''), digest(token)))
      return context.json({ error: 'Open the address that "truthgate ui" printed, with its token.' }, 401);
    return next();
  };
}
