import { type Bytes, type Floats, kernels } from './memory.js';

/** How numbers are stored: value = stored * scale + zero. */
export interface Encoding {
  /** 8 (unsigned), 16, 32 or 64 for integers; -32 or -64 for floating point. */
  bits: number;
  scale: number;
  zero: number;
  /** The stored integer that means "no value". */
  blank?: number;
}

/** Fills `target`, which must be a whole allocation or the start of one. */
export function decodeBigEndian(
  source: Bytes,
  firstByte: number,
  target: Floats,
  { bits, scale, zero, blank }: Encoding,
): void {
  kernels.decodeBigEndian(
    source.byteOffset + firstByte,
    target.byteOffset,
    target.length,
    bits,
    scale,
    zero,
    blank ?? Number.NaN,
  );
}

/** May overwrite the 12 bytes that follow, so fill a buffer from its start towards its end. */
export function encodeBigEndian(source: Floats, target: Bytes, firstByte: number): void {
  kernels.encodeBigEndian(source.byteOffset, target.byteOffset + firstByte, source.length);
}

export function blankConstantRuns(row: Floats, leastLength: number): void {
  kernels.blankConstantRuns(row.byteOffset, row.length, leastLength);
}
