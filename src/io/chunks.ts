import { createReadStream, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { listPaths, type Paths } from '../core/artifact.js';
import { InputError } from '../core/errors.js';
import { readAt, withFile } from './binary.js';
import { decodeText, onUserPath } from './files.js';

const CHUNK_BYTES = 1 << 20;
const MOST_LINE_LENGTH = 16 << 20;

/** A folder stands for the files in it that match, unless its own name does, as that of a Bruker run. */
export function listFiles(paths: Paths, pattern: RegExp, what: string): string[] {
  return listPaths(paths).flatMap((path) => {
    if (!onUserPath(path, () => statSync(path)).isDirectory() || pattern.test(path.replace(/[\\/]+$/, ''))) return path;
    const inside = readdirSync(path).filter((name) => !name.startsWith('.') && pattern.test(name));
    if (inside.length === 0) throw new InputError(`${path}: this folder has no ${what}`);
    return inside.sort().map((name) => join(path, name));
  });
}

/** As Latin-1, so that each character is one byte. */
export function firstBytes(path: string, count: number): string {
  if (!onUserPath(path, () => statSync(path)).isFile()) throw new InputError(`${path}: this is not a file`);
  const start = Buffer.alloc(count);
  const length = onUserPath(path, () => withFile(path, 'r', (descriptor) => readAt(descriptor, start, 0)));
  return start.toString('latin1', 0, length);
}

export function isGzip(path: string): boolean {
  return firstBytes(path, 2) === '\x1f\x8b';
}

/** A file's content, unpacked if it is gzipped. */
export async function* readChunks(path: string): AsyncGenerator<Buffer> {
  const isPacked = isGzip(path);
  const file = createReadStream(path, { highWaterMark: CHUNK_BYTES });
  try {
    yield* isPacked ? pipeline(file, createGunzip({ chunkSize: CHUNK_BYTES }), () => {}) : file;
  } catch (error) {
    throw new InputError(`${path}: it is damaged or cut short (${(error as Error).message})`, { cause: error });
  }
}

/** Calls `visit` for each line, without its ending. */
export async function eachLine(path: string, visit: (line: string, number: number) => void): Promise<void> {
  const decoder = new TextDecoder();
  let [held, number] = ['', 0];
  for await (const chunk of readChunks(path)) {
    if (number === 0) decodeText(path, chunk.subarray(0, 1024));
    // A carriage return at the very end may have its line feed in the next chunk.
    const lines = (held + decoder.decode(chunk, { stream: true })).split(/\r\n|\n|\r(?!$)/);
    held = lines.pop() ?? '';
    if (held.length > MOST_LINE_LENGTH)
      throw new InputError(`${path}:${number + lines.length + 1}: this line never ends`);
    for (const line of lines) visit(line, ++number);
  }
  if (held) visit(held.replace(/\r$/, ''), ++number);
}

/** For files that are small enough to hold. */
export async function readWholeText(path: string): Promise<string> {
  const chunks: Buffer[] = [];
  for await (const chunk of readChunks(path)) chunks.push(chunk);
  return decodeText(path, Buffer.concat(chunks));
}
