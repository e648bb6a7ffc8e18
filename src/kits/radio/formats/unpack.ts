// Windows cannot be read from a compressed image, so it is first unpacked into a scratch folder.
import { createReadStream, createWriteStream, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Context } from '../../../core/component.js';
import { InputError } from '../../../core/errors.js';
import { FITS_SIGNATURE, GZIP_SIGNATURE, notFits, startsWith } from './fits-file.js';
import { findImage, type ImageHdu, isTiled } from './fits-image.js';

const CHUNK_BYTES = 1 << 20;

/** Gives the first image of a FITS file, which may be gzipped or tile-compressed. */
export type FindPlainImage = (path: string) => Promise<ImageHdu>;

/** Whatever `work` has unpacked lies in a hidden folder within `folder`, until it ends. */
export async function withUnpacking<Result>(
  { folder, executor, signal }: Pick<Context, 'folder' | 'executor' | 'signal'>,
  work: (findPlainImage: FindPlainImage) => Promise<Result>,
): Promise<Result> {
  let scratch: string | undefined;
  let fileCount = 0;
  const newFile = (): string => {
    mkdirSync(folder, { recursive: true });
    scratch ??= mkdtempSync(join(folder, '.unpacked-'));
    return join(scratch, String(fileCount++));
  };
  try {
    return await work(async (path) => {
      const image = findImage(startsWith(path, GZIP_SIGNATURE) ? await gunzip(path, newFile(), signal) : path, path);
      if (!isTiled(image.header)) return image;
      const { unpackTiledImage } = await import('./tiled-image.js');
      return unpackTiledImage(image, newFile(), executor);
    });
  } finally {
    if (scratch) rmSync(scratch, { recursive: true, force: true });
  }
}

async function gunzip(path: string, target: string, signal: AbortSignal): Promise<string> {
  async function* onlyFits(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
    let isFirst = true;
    for await (const chunk of chunks) {
      if (isFirst && chunk.toString('latin1', 0, FITS_SIGNATURE.length) !== FITS_SIGNATURE) throw notFits(path);
      isFirst = false;
      yield chunk;
    }
  }
  // Loading these with the module would slow the start of every search.
  const { pipeline } = process.getBuiltinModule('node:stream/promises');
  const inflate = process.getBuiltinModule('node:zlib').createGunzip({ chunkSize: CHUNK_BYTES });
  try {
    const source = createReadStream(path, { highWaterMark: CHUNK_BYTES });
    await pipeline(source, inflate, onlyFits, createWriteStream(target), { signal });
    return target;
  } catch (error) {
    signal.throwIfAborted();
    const { code, message } = error as NodeJS.ErrnoException;
    throw code?.startsWith('Z_') ? new InputError(`${path}: truncated or damaged: ${message}; copy it again`) : error;
  }
}
