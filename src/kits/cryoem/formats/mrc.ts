// MRC maps, stacks and movies, read and written a section at a time.
import { closeSync, createWriteStream, fstatSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { InputError } from '../../../core/errors.js';
import { readAt, withFile, writeAt } from '../../../io/binary.js';
import { isGzip, readChunks } from '../../../io/chunks.js';
import { withTemporaryFolder } from '../../../io/folders.js';
import { sectionOf } from '../../../numerics/fourier.js';
import { covariance, createGrid, extentOf, type Grid, meanOfFloats, type Size } from '../../../numerics/grids.js';
import { type Floats, floats } from '../../../numerics/memory.js';
import {
  BYTES_BY_MODE,
  encodeHeader,
  HEADER_BYTES,
  type MrcHeader,
  parseHeader,
  type Statistics,
} from './mrc-header.js';

function halfToFloat(bits: number): number {
  const [exponent, fraction] = [(bits >> 10) & 31, (bits & 1023) / 1024];
  const size = exponent === 31 ? Number.NaN : exponent ? (1 + fraction) * 2 ** (exponent - 15) : fraction * 2 ** -14;
  return bits >> 15 ? -size : size;
}

let halves: Float32Array | undefined;

export class MrcFile {
  /** As the user knows it. */
  readonly name: string;
  readonly header: MrcHeader;
  /** Along x, y and z. */
  readonly size: Size;
  readonly #path: string;

  constructor(path: string, name = path) {
    const start = Buffer.alloc(HEADER_BYTES);
    const [length, fileBytes] = withFile(path, 'r', (file) => [readAt(file, start, 0), fstatSync(file).size]);
    this.header = parseHeader(name, start.subarray(0, length));
    const { stored, axes } = this.header;
    const neededBytes = this.#offsetOf(stored[2]);
    if (fileBytes < neededBytes)
      throw new InputError(`${name}: it is cut short, at ${fileBytes} of ${neededBytes} bytes; copy it again`);
    this.name = name;
    this.size = [stored[axes.indexOf(0)], stored[axes.indexOf(1)], stored[axes.indexOf(2)]];
    this.#path = path;
  }

  /** The given size, or else the stated one. */
  pixelA(given?: number): number {
    const [x, y] = this.header.voxelA;
    if (given) return given;
    if (!(x > 0 && x < Infinity))
      throw new InputError(`${this.name}: it does not state its pixel size; give --pixel-a`);
    if (Math.abs(y / x - 1) > 1e-3)
      throw new InputError(`${this.name}: its pixels are not square (${x} by ${y} Å); resample it`);
    return x;
  }

  /** Sections as they are stored, as many as fill `target`. */
  readStored(first: number, target: Floats): Floats {
    const { mode, isBigEndian, hasUnsignedBytes } = this.header;
    const bytes =
      mode === 2
        ? Buffer.from(target.buffer, target.byteOffset, target.byteLength)
        : Buffer.allocUnsafeSlow(target.length * BYTES_BY_MODE[mode]);
    withFile(this.#path, 'r', (file) => readAt(file, bytes, this.#offsetOf(first)));
    if (isBigEndian && mode > 0) bytes[mode === 2 ? 'swap32' : 'swap16']();
    if (mode === 0) target.set(hasUnsignedBytes ? bytes : new Int8Array(bytes.buffer));
    if (mode === 1 || mode === 6) target.set(mode === 1 ? new Int16Array(bytes.buffer) : new Uint16Array(bytes.buffer));
    if (mode === 12) {
      halves ??= Float32Array.from({ length: 2 ** 16 }, (_, bits) => halfToFloat(bits));
      const words = new Uint16Array(bytes.buffer);
      for (let index = 0; index < words.length; index++) target[index] = halves[words[index]];
    }
    if (!Number.isFinite(meanOfFloats(target))) throw new InputError(`${this.name}: it has values that are not finite`);
    return target;
  }

  /** One image of a stack or movie, counted from 0. */
  readImage(index: number, image = createGrid([this.size[0], this.size[1], 1])): Grid {
    if (this.header.axes[2] !== 2)
      throw new InputError(`${this.name}: its sections do not run along z, so it is no stack of images`);
    if (!(index >= 0 && index < this.size[2]))
      throw new InputError(`${this.name}: it has ${this.size[2]} images, and no image ${index + 1}`);
    return this.#readInto(image, index);
  }

  readVolume(): Grid {
    return this.#readInto(createGrid(this.size), 0);
  }

  /** Gives a volume's planes of constant z, of which each may overwrite the last. */
  planes(): (z: number) => Floats {
    if (this.header.axes.join() !== '0,1,2') return sectionOf.bind(undefined, this.readVolume());
    const plane = floats(this.size[0] * this.size[1]);
    return (z) => this.readStored(z, plane);
  }

  #readInto(grid: Grid, first: number): Grid {
    const {
      stored: [columns, rows],
      axes,
    } = this.header;
    this.readStored(first, grid.data);
    if (axes.join() === '0,1,2') return grid;
    const [stored, { size, data }] = [Float32Array.from(grid.data), grid];
    const [columnStep, rowStep, sectionStep] = axes.map((axis) => [1, size[0], size[0] * size[1]][axis]);
    for (let from = 0, line = 0; from < stored.length; line++) {
      const start = (line % rows) * rowStep + Math.floor(line / rows) * sectionStep;
      for (let column = 0; column < columns; column++) data[start + column * columnStep] = stored[from++];
    }
    return grid;
  }

  #offsetOf(section: number): number {
    const { stored, mode, extendedBytes } = this.header;
    return HEADER_BYTES + extendedBytes + section * stored[0] * stored[1] * BYTES_BY_MODE[mode];
  }
}

/** Opens files for as long as `work` lasts. A gzipped one is unpacked to a temporary file, which allows seeking. */
export async function withMrc<Result>(
  paths: readonly string[],
  work: (files: MrcFile[]) => Result | Promise<Result>,
): Promise<Result> {
  if (!paths.some(isGzip)) return work(paths.map((path) => new MrcFile(path)));
  return withTemporaryFolder(async (folder) => {
    const files: MrcFile[] = [];
    for (const [index, path] of paths.entries()) {
      const plain = isGzip(path) ? join(folder, String(index)) : path;
      if (plain !== path) await pipeline(readChunks(path), createWriteStream(plain));
      files.push(new MrcFile(plain, path));
    }
    return work(files);
  });
}

/** The statistics of values that come in parts. */
export class Tally {
  count = 0;
  #least = Infinity;
  #most = -Infinity;
  #sum = 0;
  #squares = 0;

  add(values: Floats): void {
    const [mean, [least, most]] = [meanOfFloats(values), extentOf(values)];
    this.#least = Math.min(this.#least, least);
    this.#most = Math.max(this.#most, most);
    this.#sum += mean * values.length;
    this.#squares += (covariance(values, values, mean, mean) + mean * mean) * values.length;
    this.count += values.length;
  }

  get statistics(): Statistics {
    const mean = this.#sum / this.count;
    return {
      least: this.#least,
      most: this.#most,
      mean,
      deviation: Math.sqrt(Math.max(0, this.#squares / this.count - mean * mean)),
    };
  }
}

/** Takes sections one after the other. */
export class MrcWriter {
  readonly #file: number;
  readonly #plane: readonly [number, number];
  readonly #tally = new Tally();

  constructor(path: string, width: number, height = width) {
    this.#file = openSync(path, 'w');
    this.#plane = [width, height];
  }

  append(values: Floats): void {
    writeAt(
      this.#file,
      new Uint8Array(values.buffer, values.byteOffset, values.byteLength),
      HEADER_BYTES + 4 * this.#tally.count,
    );
    this.#tally.add(values);
  }

  finish(pixelA: number, kind: 'volume' | 'images'): void {
    const [[width, height], { count, statistics }] = [this.#plane, this.#tally];
    writeAt(
      this.#file,
      encodeHeader([width, height, count / (width * height)], pixelA, kind === 'volume', statistics),
      0,
    );
    closeSync(this.#file);
  }
}

export function writeMrc(path: string, { size: [width, height, depth], data }: Grid, pixelA: number): string {
  const writer = new MrcWriter(path, width, height);
  for (let z = 0; z < depth; z++) writer.append(data.subarray(z * width * height, (z + 1) * width * height));
  writer.finish(pixelA, depth > 1 ? 'volume' : 'images');
  return path;
}

const LEAST_MAP_SIDE = 16;

/** The pixel size of a file that must be a cubic map. */
export function requireMap(file: MrcFile, givenPixelA?: number): number {
  const { name, size, header } = file;
  if (size.some((length) => length !== size[0]) || size[0] < LEAST_MAP_SIDE)
    throw new InputError(
      `${name}: a map must be a cube of at least ${LEAST_MAP_SIDE} voxels a side, but this is ${size.join(' by ')}`,
    );
  const pixelA = file.pixelA(givenPixelA);
  const isSkew = header.cellAnglesDeg.some((angle) => angle && Math.abs(angle - 90) > 0.01);
  if (isSkew) throw new InputError(`${name}: its cell is not rectangular; resample it`);
  const depthA = header.voxelA[2];
  if (!givenPixelA && depthA && Math.abs(depthA / pixelA - 1) > 1e-3)
    throw new InputError(
      `${name}: its voxels are ${pixelA} Å wide but ${depthA} Å deep; resample it, or give --pixel-a`,
    );
  return pixelA;
}
