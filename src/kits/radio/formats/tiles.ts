// The task that decodes the tiles of a compressed image.
import { product } from 'simple-statistics';
import { InputError } from '../../../core/errors.js';
import { readAt, withFile, writeAt } from '../../../io/binary.js';
import {
  decodeBigEndian,
  decodeRice,
  type Encoding,
  encodeBigEndian,
  unditherer,
  unshuffleBytes,
} from '../../../numerics/bytes.js';
import { type Bytes, bytes, floats, withScratch } from '../../../numerics/memory.js';
import type { HeapSpan } from './fits-table.js';

export type Method = 'rice' | 'gzip' | 'shuffled gzip' | 'none';

export interface Tile extends HeapSpan {
  index: number;
  method: Method;
  /** Whether its integers stand for floats. */
  isQuantised: boolean;
  encoding: Encoding;
}

export interface TileJob {
  /** What messages call the file. */
  name: string;
  source: string;
  target: string;
  axes: number[];
  tileAxes: number[];
  riceBlock: number;
  riceWidth: number;
  dithering?: { seed: number; keepsZeros: boolean };
  tiles: Tile[];
}

/** With fpack's usual step, a tenth of the noise lies within half a step of zero. */
const LEAST_ZERO_RUN = 8;

export function unpackTiles(job: TileJob): void {
  const { name, source, target, dithering, tiles } = job;
  withScratch(() => {
    const undither = unditherer(dithering?.keepsZeros ?? false);
    const unpack = (tile: Tile, from: number, to: number): void => {
      const { lengths, rowStarts } = placeTile(tile.index, job);
      const count = product(lengths);
      const packed = bytes(tile.byteCount);
      const stored = readAt(from, packed, tile.offset) === packed.length && decompress(packed, count, tile, job);
      if (!stored) throw new InputError(`${name}: tile ${tile.index + 1} is damaged; copy the file again`);
      const [values, width] = [floats(count), stored.length / count];
      // Rice may use narrower or wider integers than the image's.
      const encoding = tile.method === 'rice' ? { ...tile.encoding, bits: 8 * width } : tile.encoding;
      if (dithering && tile.isQuantised && width === 4) undither(stored, values, encoding, tile.index + dithering.seed);
      else decodeBigEndian(stored.byteOffset, width, values.byteOffset, count, encoding);
      if (dithering?.keepsZeros === false && tile.isQuantised) {
        for (let start = 0; start < count; start += lengths[0])
          restoreZeroEnds(values.subarray(start, start + lengths[0]), encoding.scale);
      }
      const [encoded, rowBytes] = [bytes(4 * count), 4 * lengths[0]];
      encodeBigEndian(values.byteOffset, encoded.byteOffset, count);
      for (const [row, start] of rowStarts.entries())
        writeAt(to, encoded.subarray(row * rowBytes, (row + 1) * rowBytes), 4 * start);
    };
    withFile(source, 'r', (from) =>
      withFile(target, 'r+', (to) => {
        for (const tile of tiles) withScratch(() => unpack(tile, from, to));
      }),
    );
  });
}

/** Dithering turns a padding of zeros into values within half a step of zero, which would pass for very quiet sky. */
function restoreZeroEnds(row: Float32Array, step: number): void {
  const isSky = (value: number): boolean => !(Math.abs(value) <= 0.501 * step);
  const end = row.findLastIndex(isSky) + 1;
  const start = Math.max(0, row.findIndex(isSky));
  if (start >= LEAST_ZERO_RUN) row.fill(0, 0, start);
  if (row.length - end >= LEAST_ZERO_RUN) row.fill(0, end);
}

/** A tile's length along each axis, and the index in the image of the first pixel of each of its rows. */
function placeTile(index: number, { axes, tileAxes }: TileJob): { lengths: number[]; rowStarts: number[] } {
  const lengths: number[] = [];
  let [rest, step, rowStarts] = [index, 1, [0]];
  for (const [axis, length] of axes.entries()) {
    const tilesAlong = Math.ceil(length / tileAxes[axis]);
    const first = (rest % tilesAlong) * tileAxes[axis];
    lengths.push(Math.min(tileAxes[axis], length - first));
    const offsets = Array.from({ length: axis ? lengths[axis] : 1 }, (_, within) => (first + within) * step);
    rowStarts = offsets.flatMap((offset) => rowStarts.map((start) => start + offset));
    rest = Math.floor(rest / tilesAlong);
    step *= length;
  }
  return { lengths, rowStarts };
}

/** Big-endian values, or nothing if the tile does not hold `count` of them. */
function decompress(packed: Bytes, count: number, { method, encoding }: Tile, job: TileJob): Bytes | undefined {
  if (method === 'rice') return decodeRice(packed, count, job.riceWidth, job.riceBlock);
  const width = Math.abs(encoding.bits) / 8;
  const inflated = method === 'none' ? packed : inflate(packed, count * width);
  if (inflated?.length !== count * width) return undefined;
  const stored = bytes(inflated.length);
  stored.set(inflated);
  return method === 'shuffled gzip' ? unshuffleBytes(stored, width) : stored;
}

function inflate(packed: Bytes, maxOutputLength: number): Uint8Array | undefined {
  try {
    // Loading zlib with the module would slow the start of every thread.
    return process.getBuiltinModule('node:zlib').unzipSync(packed, { maxOutputLength });
  } catch {
    return undefined;
  }
}
