import { unescape as unescapeUrl } from 'node:querystring';
import { EnvHttpProxyAgent } from 'undici';
import type { Environment } from '../core/variables.js';

/** Makes requests through the proxy that the environment names, if any. It must be destroyed after use. */
export function httpAgent(env: Environment): EnvHttpProxyAgent {
  return new EnvHttpProxyAgent({
    httpProxy: env.http_proxy ?? env.HTTP_PROXY ?? '',
    httpsProxy: env.https_proxy ?? env.HTTPS_PROXY ?? '',
    noProxy: env.no_proxy ?? env.NO_PROXY ?? '',
    // Proxies commonly allow a tunnel to port 443 alone.
    proxyTunnel: false,
  });
}

/** For a login that is written in the URL. */
export function loginHeader({ username, password }: URL): { authorization?: string } {
  return username
    ? { authorization: `Basic ${Buffer.from(unescapeUrl(`${username}:${password}`)).toString('base64')}` }
    : {};
}
