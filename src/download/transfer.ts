// One file over HTTP, with retries that go on from the last byte.
import { createWriteStream, rmSync, statSync } from 'node:fs';
import { STATUS_CODES } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Dispatcher, interceptors } from 'undici';
import { StageError } from '../core/errors.js';
import type { Environment } from '../core/variables.js';
import { formatBytes } from '../core/words.js';
import { httpAgent, loginHeader } from './agent.js';

/** What tells one version of a remote file from another. */
export interface Version {
  totalBytes?: number;
  etag?: string;
  lastModified?: string;
  encoding?: string;
  headers?: Record<string, string | undefined>;
}

export interface Transfer {
  url: URL;
  /** What it holds already is taken as the start of `version`. */
  file: string;
  version?: Version;
  mostBytes: number;
  stallSeconds: number;
  serviceHeaders?: readonly string[];
  env: Environment;
  signal: AbortSignal;
  onVersion(version: Version): void;
  onProgress(bytes: number, totalBytes?: number): void;
}

/** In a row, without getting any further. */
const MOST_FAILURES = 5;
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 60_000;
const MOST_REDIRECTS = 10;
const LONGEST_REASON = 500;

/** A failure that another attempt may mend. */
class Setback extends Error {
  pauseMs = 0;
}

/** Messages name no URL, which may hold a secret. */
export async function transfer(job: Transfer): Promise<Version> {
  const { env, signal, file, stallSeconds } = job;
  const agent = httpAgent(env);
  const dispatcher = agent.compose(interceptors.redirect({ maxRedirections: MOST_REDIRECTS }));
  let { version } = job;
  const onVersion = (seen: Version): void => {
    version = seen;
    job.onVersion(seen);
  };
  try {
    for (let [failures, furthestBytes] = [0, sizeOf(file)]; ; ) {
      try {
        return await attempt({ ...job, version, onVersion }, dispatcher);
      } catch (error) {
        signal.throwIfAborted();
        const { code = '', syscall, message } = error as NodeJS.ErrnoException;
        if (error instanceof StageError) throw error;
        if (/CERT|SIGNATURE/.test(code))
          throw new StageError('download', `${message}; NODE_EXTRA_CA_CERTS adds an authority to trust`);
        if (/^E(NOSPC|DQUOT|FBIG|ROFS)$/.test(code) || syscall === 'open') throw new StageError('download', message);
        failures = sizeOf(file) > furthestBytes ? 1 : failures + 1;
        furthestBytes = Math.max(furthestBytes, sizeOf(file));
        if (failures === MOST_FAILURES) {
          const cause = /(HEADERS|BODY)_TIMEOUT/.test(code)
            ? `the server was silent for ${stallSeconds} s`
            : message || code;
          throw new StageError(
            'download',
            `${cause}; gave up after ${failures} attempts, with ${formatBytes(sizeOf(file))} received`,
          );
        }
        const pauseMs = Math.max(FIRST_PAUSE_MS * 2 ** (failures - 1), error instanceof Setback ? error.pauseMs : 0);
        await sleep(Math.min(pauseMs, LONGEST_PAUSE_MS), undefined, { signal });
      }
    }
  } finally {
    await agent.destroy();
  }
}

function sizeOf(file: string): number {
  return statSync(file, { throwIfNoEntry: false })?.size ?? 0;
}

function requestHeaders({ url, version }: Transfer, fromByte: number): Record<string, string | undefined> {
  // A weak tag may not be used with a range (RFC 9110, 13.1.5).
  const validator = version?.etag?.startsWith('"') ? version.etag : version?.lastModified;
  return {
    'user-agent': 'truthgate',
    'accept-encoding': 'identity',
    ...loginHeader(url),
    ...(fromByte > 0 && { range: `bytes=${fromByte}-`, ...(validator && { 'if-range': validator }) }),
  };
}

/** A service's own words on a request that it turns down. */
async function reasonIn(body: AsyncIterable<Buffer>): Promise<string> {
  for await (const chunk of body)
    return chunk
      .toString()
      .replace(/[\s\p{Cc}]+/gu, ' ')
      .slice(0, LONGEST_REASON);
  return '';
}

function refusal(status: number, retryAfter: string | undefined, reason: string): Error {
  const message = `the server answered ${status} ${STATUS_CODES[status] ?? ''}`.trim();
  if (status < 400)
    return new StageError('download', `${message} after ${MOST_REDIRECTS} redirects, or without a new address`);
  if (status < 500 && ![408, 416, 429].includes(status))
    return new StageError('download', `${message}${reason ? `: ${reason}` : '; check the address'}`);
  return Object.assign(new Setback(message), { pauseMs: 1000 * Number(retryAfter) || 0 });
}

async function attempt(job: Transfer, dispatcher: Dispatcher): Promise<Version> {
  const { url, file, version: earlier, mostBytes, serviceHeaders, signal } = job;
  const heldBytes = earlier ? sizeOf(file) : 0;
  if (earlier && heldBytes > 0 && heldBytes === earlier.totalBytes) return earlier;
  const { statusCode, headers, body } = await dispatcher.request({
    origin: url.origin,
    path: url.pathname + url.search,
    method: 'GET',
    headers: requestHeaders(job, heldBytes),
    headersTimeout: 1000 * job.stallSeconds,
    bodyTimeout: 1000 * job.stallSeconds,
    signal,
  });
  try {
    const header = (name: string): string | undefined => headers[name]?.toString();
    const isPart = statusCode === 206;
    if (statusCode === 416) rmSync(file, { force: true });
    if (statusCode !== 200 && !isPart)
      throw refusal(
        statusCode,
        header('retry-after'),
        serviceHeaders && statusCode === 400 ? await reasonIn(body) : '',
      );

    const [, firstByte, wholeBytes] = /^bytes (\d+)-\d+\/(\d+)?/.exec(header('content-range') ?? '') ?? [];
    const stated = isPart ? wholeBytes : header('content-length');
    const seen = {
      totalBytes: stated ? Number(stated) : undefined,
      etag: header('etag'),
      lastModified: header('last-modified'),
      encoding: header('content-encoding'),
      headers: serviceHeaders && Object.fromEntries(serviceHeaders.map((name) => [name, header(name)])),
    };
    const differs = (fact: keyof Version): boolean =>
      (seen[fact] ?? earlier?.[fact]) !== (earlier?.[fact] ?? seen[fact]);
    if (
      isPart &&
      (Number(firstByte) !== heldBytes || differs('totalBytes') || differs('etag') || differs('lastModified'))
    ) {
      rmSync(file, { force: true });
      throw new Setback('the server sent a part that does not go on from the last');
    }
    const version = isPart ? { ...earlier, totalBytes: seen.totalBytes ?? earlier?.totalBytes } : seen;
    const { totalBytes } = version;
    const refuseSize = (size: string): Error =>
      new StageError('download', `it is ${size}; downloads over ${formatBytes(mostBytes)} need --allow-download`);
    if (totalBytes && totalBytes > mostBytes) throw refuseSize(formatBytes(totalBytes));
    if (!isPart) rmSync(file, { force: true });
    job.onVersion(version);

    let bytes = isPart ? heldBytes : 0;
    let cut: unknown;
    // A cut is thrown only once all that arrived before it is on disk.
    async function* counted(): AsyncGenerator<Buffer> {
      try {
        for await (const chunk of body) {
          bytes += chunk.length;
          if (bytes > mostBytes) throw refuseSize('still growing');
          job.onProgress(bytes, totalBytes);
          yield chunk;
        }
      } catch (error) {
        cut = error;
      }
    }
    await pipeline(counted, createWriteStream(file, { flags: 'a' }));
    if (cut) throw cut;
    if (totalBytes === undefined || bytes === totalBytes) return version;
    if (bytes > totalBytes) rmSync(file);
    throw new Setback(`the server sent ${bytes} bytes of a stated ${totalBytes}`);
  } finally {
    body.on('error', () => {}).destroy();
  }
}
