// Unpacks gz, zip and tar files, inside one folder and within a stated size.
import { isUtf8 } from 'node:buffer';
import { on } from 'node:events';
import {
  constants,
  createReadStream,
  createWriteStream,
  existsSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { dirname, join, resolve, win32 } from 'node:path';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import { crc32, createGunzip } from 'node:zlib';
import { extract as untar } from 'tar';
import yauzl from 'yauzl';
import { InputError } from '../core/errors.js';
import { formatBytes } from '../core/words.js';
import { isInside } from '../io/files.js';
import { walk } from '../io/tree.js';

const MOST_ENTRIES = 1_000_000;
/** Unless another size is stated, an archive may unpack to this many times its own, and always to a gibibyte. */
const USUAL_EXPANSION = 20;
const ALWAYS_ALLOWED_BYTES = 2 ** 30;

export interface Extraction {
  folder: string;
  /** The archive's name, whose ending tells its format. */
  name: string;
  mostBytes?: number;
  signal: AbortSignal;
}

/** Counts what is unpacked, and throws at the first entry that breaks a rule. */
class Allowance {
  readonly #mostBytes: number;
  #bytes = 0;
  #entries = 0;

  constructor(mostBytes: number) {
    this.#mostBytes = mostBytes;
  }

  spend(bytes: number): void {
    this.#bytes += bytes;
    if (this.#bytes > this.#mostBytes)
      throw new Error(`it unpacks to over ${formatBytes(this.#mostBytes)}; raise "max_size" if that is right`);
  }

  admit(path: string, bytes: number): void {
    if (win32.isAbsolute(path) || path.split(/[\\/]/).includes('..'))
      throw new Error(`"${path}" would lie outside its folder`);
    if (++this.#entries > MOST_ENTRIES) throw new Error(`it has over ${MOST_ENTRIES} entries`);
    this.spend(bytes);
  }
}

type Unpacker = (archive: string, target: string, allowance: Allowance, signal: AbortSignal) => Promise<void>;

const gunzip: Unpacker = (archive, target, allowance, signal) =>
  pipeline(
    createReadStream(archive),
    createGunzip({ chunkSize: 1 << 20 }),
    watch((chunk) => allowance.spend(chunk.length)),
    createWriteStream(target),
    { signal },
  );

const unzip: Unpacker = async (archive, target, allowance, signal) => {
  const zip = await promisify<string, yauzl.Options, yauzl.ZipFile>(yauzl.open)(archive, { autoClose: false });
  try {
    // The reader holds each entry to its stated size, so all can be judged before any is written.
    const entries: yauzl.Entry[] = [];
    for await (const [entry] of on(zip, 'entry', { close: ['end'], signal })) {
      // The zip of Linux and macOS writes UTF-8 names without saying so.
      if (isUtf8(entry.fileNameRaw)) entry.fileName = entry.fileNameRaw.toString().replaceAll('\\', '/');
      allowance.admit(entry.fileName, entry.uncompressedSize);
      entries.push(entry);
    }
    mkdirSync(target);
    const links: string[] = [];
    for (const entry of entries) {
      const [path, isFolder] = [join(target, entry.fileName), entry.fileName.endsWith('/')];
      mkdirSync(isFolder ? path : dirname(path), { recursive: true });
      if (isFolder) continue;
      const content = await promisify<yauzl.Entry, Readable>(zip.openReadStream.bind(zip))(entry);
      const mode = entry.externalFileAttributes >>> 16;
      let checksum = 0;
      const sum = watch((chunk) => {
        checksum = crc32(chunk, checksum);
      });
      await pipeline(content, sum, createWriteStream(path, { mode: 0o644 | (mode & 0o111) }), { signal });
      if (checksum !== entry.crc32) throw new Error(`"${entry.fileName}" is damaged`);
      if ((mode & constants.S_IFMT) === constants.S_IFLNK) links.push(path);
    }
    // Last, so that nothing is written through one.
    for (const path of new Set(links)) {
      const destination = readFileSync(path, 'utf8');
      rmSync(path);
      symlinkSync(destination, path);
    }
    refuseEscapingLinks(target);
  } finally {
    zip.close();
  }
};

const unpackTar: Unpacker = async (archive, target, allowance, signal) => {
  mkdirSync(target);
  const unpacker = untar({
    cwd: target,
    sync: true,
    strict: true,
    preserveOwner: false,
    // The allowance is the limit.
    maxDecompressionRatio: Infinity,
    filter(path, { size }) {
      if (path.includes('GNUSparseFile.')) refuseKind(path);
      allowance.admit(path, size);
      return true;
    },
  });
  let hasEnd = false;
  unpacker.on('ignoredEntry', ({ path }) => refuseKind(path));
  unpacker.on('eof', () => {
    hasEnd = true;
  });
  for await (const chunk of createReadStream(archive, { signal })) unpacker.write(chunk);
  unpacker.end();
  if (!hasEnd) throw new Error('it is cut short');
  refuseEscapingLinks(target);
};

function refuseKind(path: string): never {
  throw new Error(`"${path}" is a sparse or special file; unpack it with tar, in a "command" step`);
}

function refuseEscapingLinks(target: string): void {
  for (const { path, stats } of walk(target)) {
    if (!stats.isSymbolicLink()) continue;
    const destination = existsSync(path)
      ? realpathSync.native(path)
      : resolve(realpathSync(dirname(path)), readlinkSync(path));
    if (!isInside(destination, realpathSync(target)))
      throw new Error(`the link "${path.slice(target.length + 1)}" leads outside its folder`);
  }
}

function watch(see: (chunk: Buffer) => void): (source: AsyncIterable<Buffer>) => AsyncGenerator<Buffer> {
  return async function* (source) {
    for await (const chunk of source) {
      see(chunk);
      yield chunk;
    }
  };
}

const FORMATS: [ending: RegExp, unpack: Unpacker][] = [
  [/\.(tar|tar\.gz|tgz)$/i, unpackTar],
  [/\.zip$/i, unzip],
  [/\.gz$/i, gunzip],
];

/** Returns the new file or folder, which has the archive's name without its ending. After an error, nothing is left. */
export async function extract(archive: string, { folder, name, mostBytes, signal }: Extraction): Promise<string> {
  const [ending, unpack] = FORMATS.find(([pattern]) => pattern.test(name)) ?? [];
  if (!ending || !unpack)
    throw new InputError(`${name}: only .gz, .zip, .tar, .tar.gz and .tgz can be extracted; give such a "name"`);
  const target = join(folder, name.replace(ending, ''));
  if (existsSync(target)) throw new InputError(`${name}: what it unpacks to is there already; give it another "name"`);
  const allowance = new Allowance(
    mostBytes ?? Math.max(ALWAYS_ALLOWED_BYTES, USUAL_EXPANSION * statSync(archive).size),
  );
  try {
    await unpack(archive, target, allowance, signal);
    return target;
  } catch (error) {
    rmSync(target, { recursive: true, force: true });
    signal.throwIfAborted();
    throw new InputError(`${name} cannot be extracted: ${(error as Error).message}`, { cause: error });
  }
}
