// The download cache: the one way by which components get files from the network.
import {
  constants,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { copyFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { unescape as unescapeUrl } from 'node:querystring';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Delivery, Download, Provenance } from '../core/download.js';
import { InputError, StageError } from '../core/errors.js';
import { type Environment, expandVariables } from '../core/variables.js';
import { formatBytes } from '../core/words.js';
import { onUserPath, toJson, writeAtomically } from '../io/files.js';
import { stagingName } from '../io/folders.js';
import { hashPaths, hashText } from '../io/hash.js';
import { cacheFolder, Shelf } from '../io/shelf.js';
import type { Version } from './transfer.js';

const MOST_UNASKED_BYTES = 2 ** 30;
const DEFAULT_STALL_S = 60;
const POLL_MS = 100;
/** Another's download that has not grown for this long is taken over. */
const LONGEST_SILENCE_MS = 300_000;
const DATA_FILE = 'data';
const VERSION_FILE = 'version.json';

export interface Surroundings {
  /** Holds the settings: the cache's place, proxies, TRUTHGATE_OFFLINE and TRUTHGATE_ALLOW_DOWNLOAD. */
  env: Environment;
  signal: AbortSignal;
  onProgress?(text: string): void;
}

/** The size of each download that was begun and not finished. */
export function unfinishedBytes(shelf: Shelf<Provenance>): number[] {
  return shelf
    .unfinished()
    .flatMap(({ name }) => statSync(shelf.path(name, DATA_FILE), { throwIfNoEntry: false })?.size ?? []);
}

export function downloadShelf(env: Environment): Shelf<Provenance> {
  return new Shelf(join(cacheFolder(env), 'downloads'));
}

function isOn(value: string | undefined): boolean {
  return !/^(|0|false|no|off)$/i.test(value ?? '');
}

/** A variable in the login, or as the value of a query's parameter, stays one value whatever it holds. */
function expandUrl(url: string, env: Environment): string {
  const loginEnd = /^[^/]*\/\/[^/?#]*@/.exec(url)?.[0].length ?? 0;
  return url.replace(/\$\{[^}]*\}/g, (variable, offset: number) => {
    const isValue = offset < loginEnd || /\?(.*&)?[^&]*=[^&]*$/.test(url.slice(0, offset));
    return isValue ? encodeURIComponent(expandVariables(variable, env)) : expandVariables(variable, env);
  });
}

/** One URL's place in the cache. */
export class CachedDownload {
  readonly #download: Download;
  readonly #around: Surroundings;
  readonly #shelf: Shelf<Provenance>;
  readonly #url: URL;
  readonly #key: string;
  /** For records and messages: without a login, and with variables unexpanded. */
  readonly shownUrl: string;

  constructor(download: Download, around: Surroundings) {
    this.#download = { ...download, sha256: download.sha256?.toLowerCase() };
    this.#around = around;
    this.#shelf = downloadShelf(around.env);
    this.shownUrl = download.url.replace(/(?<=\/\/)[^/?#]*@/, '');
    const url = URL.parse(expandUrl(download.url, around.env));
    if (!url || !/^https?:$/.test(url.protocol))
      throw new InputError(`${this.shownUrl}: this is no http or https address; for a local file, use "files"`);
    this.#url = url;
    // A file whose hash is declared is the same under any address, or any token.
    const { sha256 } = this.#download;
    const byAddress = hashText(url.origin + url.pathname + url.search);
    this.#key = sha256 && this.#shelf.read(byAddress)?.entry.sha256 !== sha256 ? sha256 : byAddress;
  }

  /** Its provenance, if the cache holds what was asked for. */
  held(): Provenance | undefined {
    const { entry } = this.#shelf.read(this.#key) ?? {};
    return entry && (this.#download.sha256 ?? entry.sha256) === entry.sha256 ? entry : undefined;
  }

  async fetch(): Promise<Provenance> {
    const { env, signal, onProgress } = this.#around;
    for (;;) {
      const held = this.held();
      if (held) return held;
      if (isOn(env.TRUTHGATE_OFFLINE))
        throw new StageError(
          'requirement',
          `${this.shownUrl} is not in the cache, and truthgate is offline; run "truthgate setup" with a network first`,
        );
      const staging = onUserPath(this.#shelf.folder, () => this.#claim());
      if (staging) return this.#fetchInto(staging);
      onProgress?.(`waiting for another download of ${this.#name()}`);
      await sleep(POLL_MS, undefined, { signal });
    }
  }

  forget(): void {
    this.#shelf.remove(this.#key);
  }

  /** The copy is checked, so neither damage to the cache nor its clearing can give a component the wrong bytes. */
  async deliver({ folder, name = this.#name(), extract, mostBytes }: Delivery): Promise<string> {
    mkdirSync(folder, { recursive: true });
    const copy = join(folder, extract ? stagingName(name) : name);
    if (existsSync(copy)) throw new InputError(`two downloads are both called "${name}"; give one another "name"`);
    for (let attempts = 1; ; attempts++) {
      const { sha256 } = await this.fetch();
      try {
        await copyFile(this.#shelf.path(this.#key, DATA_FILE), copy, constants.COPYFILE_FICLONE);
        if ((await hashPaths(copy, this.#around.signal)) === sha256) break;
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
      }
      this.#shelf.remove(this.#key);
      if (attempts === 5)
        throw new StageError('download', `${this.shownUrl} keeps vanishing from ${this.#shelf.folder}`);
    }
    this.#shelf.markUsed(this.#key);
    if (!extract) return copy;
    try {
      return await (await import('./extract.js')).extract(copy, {
        folder,
        name,
        mostBytes,
        signal: this.#around.signal,
      });
    } finally {
      rmSync(copy);
    }
  }

  #name(): string {
    return basename(unescapeUrl(this.#url.pathname).replace(/[\\\p{Cc}]/gu, '_')).replace(/^\.*$/, 'download');
  }

  /** A folder to download into, with whatever an earlier attempt left. Nothing while someone else is at work. */
  #claim(): string | undefined {
    const shelf = this.#shelf;
    const begun = shelf.unfinished().filter(({ key }) => key === this.#key || key === `${this.#key}-paused`);
    const silentMs = (name: string): number =>
      Date.now() -
      ([shelf.path(name, DATA_FILE), shelf.path(name)]
        .map((path) => statSync(path, { throwIfNoEntry: false }))
        .find(Boolean)?.mtimeMs ?? 0);
    const isBusy = ({ name, key, ownerRuns = true }: (typeof begun)[number]): boolean =>
      key === this.#key && ownerRuns && silentMs(name) < LONGEST_SILENCE_MS;
    if (begun.some(isBusy)) return undefined;
    if (begun.length === 0) return shelf.begin(this.#key);
    const staging = shelf.path(stagingName(this.#key));
    return shelf.take(shelf.path(begun[0].name), staging) ? staging : undefined;
  }

  /** Bytes from an earlier run are kept only if a change to the remote file since then would be noticed. */
  #resumable(staging: string): Version | undefined {
    const path = join(staging, VERSION_FILE);
    const version: Version | undefined = existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : undefined;
    return this.#download.sha256 || version?.etag || version?.lastModified ? version : undefined;
  }

  /** Some servers compress in transit though asked not to. Others only say so of a file that is itself compressed. */
  async #decode(staging: string, encoding = 'identity'): Promise<void> {
    const isGzip = /^(x-)?gzip$/i.test(encoding);
    if (encoding === 'identity' || (isGzip && /\.t?gz$/i.test(this.#name()))) return;
    if (!isGzip) throw new Error(`the server sent it encoded as "${encoding}", which was not asked for`);
    const file = join(staging, DATA_FILE);
    const { extract } = await import('./extract.js');
    renameSync(await extract(file, { folder: staging, name: `${this.#key}.gz`, signal: this.#around.signal }), file);
  }

  async #fetchInto(staging: string): Promise<Provenance> {
    const { env, signal, onProgress } = this.#around;
    const { sha256: expected, stallSeconds = DEFAULT_STALL_S, serviceHeaders } = this.#download;
    const file = join(staging, DATA_FILE);
    try {
      const version = this.#resumable(staging);
      // Tells others that the work goes on.
      writeFileSync(file, '', { flag: 'a' });
      utimesSync(file, new Date(), new Date());
      onProgress?.(`downloading ${this.#name()}`);
      const { etag, lastModified, encoding, headers } = await (await import('./transfer.js')).transfer({
        url: this.#url,
        file,
        version,
        mostBytes: isOn(env.TRUTHGATE_ALLOW_DOWNLOAD) ? Infinity : MOST_UNASKED_BYTES,
        stallSeconds,
        serviceHeaders,
        env,
        signal,
        onVersion: (seen) => writeAtomically(join(staging, VERSION_FILE), toJson(seen)),
        onProgress: (bytes, total) =>
          onProgress?.(`downloading ${this.#name()}, ${formatBytes(bytes)}${total ? ` of ${formatBytes(total)}` : ''}`),
      });
      await this.#decode(staging, encoding);
      const [sha256, bytes] = [await hashPaths(file, signal), statSync(file).size];
      if (expected && sha256 !== expected) {
        rmSync(file);
        throw new StageError(
          'download',
          `its ${bytes} bytes have the SHA-256 ${sha256}, but ${expected} is declared; nothing was kept`,
        );
      }
      const provenance = {
        url: this.shownUrl,
        sha256,
        bytes,
        fetchedAt: new Date().toISOString(),
        etag,
        lastModified,
        headers,
      };
      rmSync(join(staging, VERSION_FILE));
      this.#shelf.publish(this.#key, staging, provenance);
      return provenance;
    } catch (error) {
      if (statSync(file, { throwIfNoEntry: false })?.size)
        this.#shelf.take(staging, this.#shelf.path(stagingName(`${this.#key}-paused`)));
      else rmSync(staging, { recursive: true, force: true });
      signal.throwIfAborted();
      throw new StageError('download', `${this.shownUrl}: ${(error as Error).message}`, { cause: error });
    }
  }
}
