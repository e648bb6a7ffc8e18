import { type Bytes, bytes, type Floats, floats, kernels } from './memory.js';

/** How numbers are stored: value = stored * scale + zero. */
export interface Encoding {
  /** 8 (unsigned), 16, 32 or 64 for integers; -32 or -64 for floating point. */
  bits: number;
  scale: number;
  zero: number;
  /** The stored integer that means "no value". */
  blank?: number;
}

/** Decodes `count` values that lie `stepBytes` apart, and says whether any is NaN. Both places are addresses. */
export function decodeBigEndian(
  source: number,
  stepBytes: number,
  target: number,
  count: number,
  { bits, scale, zero, blank = Number.NaN }: Encoding,
): boolean {
  return kernels.decodeBigEndian(source, stepBytes, target, count, bits, scale, zero, blank) !== 0;
}

/** May overwrite the 12 bytes that follow, so fill a buffer from its start towards its end. */
export function encodeBigEndian(source: number, target: number, count: number): void {
  kernels.encodeBigEndian(source, target, count);
}

/** Sets runs of equal values to NaN, and says whether there was one. */
export function blankConstantRuns(row: number, count: number, leastLength: number): boolean {
  return kernels.blankConstantRuns(row, count, leastLength) !== 0;
}

/** The same for runs of one value, which may be shorter where they reach an end. */
export function blankValueRuns(row: number, count: number, value: number, leastLength: number): boolean {
  return kernels.blankValueRuns(row, count, value, leastLength) !== 0;
}

/** Big-endian integers of `width` bytes, or nothing if the source ends too soon. */
export function decodeRice(source: Bytes, count: number, width: number, blockLength: number): Bytes | undefined {
  const target = bytes(count * width);
  const complete = kernels.decodeRice(source.byteOffset, source.length, target.byteOffset, count, width, blockLength);
  return complete ? target : undefined;
}

export function unshuffleBytes(source: Bytes, width: number): Bytes {
  const target = bytes(source.length);
  kernels.unshuffleBytes(source.byteOffset, target.byteOffset, source.length / width, width);
  return target;
}

export const DITHER_COUNT = 10_000;

export type Undither = (source: Bytes, target: Floats, encoding: Encoding, seed: number) => void;

/** Undoes FITS's subtractive dithering of 32-bit integers. It lasts until the enclosing `withScratch` ends. */
export function unditherer(keepsZeros: boolean): Undither {
  const dithers = floats(DITHER_COUNT).byteOffset;
  kernels.fillDithers(dithers);
  return ({ byteOffset }, target, { scale, zero, blank = Number.NaN }, seed) =>
    kernels.undither(byteOffset, target.byteOffset, target.length, scale, zero, blank, +keepsZeros, dithers, seed);
}
