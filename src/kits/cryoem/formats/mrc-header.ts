// The header of MRC2014 and its ancestors.
import { InputError } from '../../../core/errors.js';
import type { Size } from '../../../numerics/grids.js';

export const HEADER_BYTES = 1024;
export const BYTES_BY_MODE: Record<number, number> = { 0: 1, 1: 2, 2: 4, 6: 2, 12: 2 };
const IMOD_STAMP = 1_146_047_817;

export interface MrcHeader {
  /** Columns, rows and sections, as they are stored. */
  stored: Size;
  mode: number;
  /** The axis, from 0 for x, along which columns, rows and sections run. */
  axes: number[];
  /** The index of the first column, row and section. */
  start: number[];
  /** Along x, y and z. 0 where it is not stated. */
  voxelA: number[];
  cellAnglesDeg: number[];
  spaceGroup: number;
  extendedBytes: number;
  isBigEndian: boolean;
  hasUnsignedBytes: boolean;
}

function isPlausible(header: Buffer, isBigEndian: boolean): boolean {
  const word = (index: number): number => (isBigEndian ? header.readInt32BE(4 * index) : header.readInt32LE(4 * index));
  return (
    [0, 1, 2].every((axis) => word(axis) > 0 && word(axis) < 2 ** 24) &&
    word(3) >= 0 &&
    word(3) < 256 &&
    word(16) >>> 0 <= 3
  );
}

export function looksLikeMrc(header: Buffer): boolean {
  return header.length >= HEADER_BYTES && (isPlausible(header, false) || isPlausible(header, true));
}

/** The stamp of the byte order is often wrong, so the order in which the sizes make sense counts. */
export function parseHeader(path: string, header: Buffer): MrcHeader {
  if (/^(II[*+]\0|MM\0[*+])/.test(header.toString('latin1', 0, 4)))
    throw new InputError(`${path}: this is TIFF or EER; convert it to MRC`);
  if (!looksLikeMrc(header))
    throw new InputError(`${path}: ${header.length < HEADER_BYTES ? 'it is cut short, or is' : 'this is'} no MRC file`);
  const isBigEndian = !isPlausible(header, false);
  const view = new DataView(header.buffer, header.byteOffset);
  const word = (index: number): number => view.getInt32(4 * index, !isBigEndian);
  const real = (index: number): number => Number(view.getFloat32(4 * index, !isBigEndian).toPrecision(7));
  const three = (read: (index: number) => number, first: number): [number, number, number] => [
    read(first),
    read(first + 1),
    read(first + 2),
  ];
  const [stored, mode, order] = [three(word, 0), word(3), three(word, 16)];
  if (!BYTES_BY_MODE[mode]) throw new InputError(`${path}: its mode is ${mode}, and only 0, 1, 2, 6 and 12 are read`);
  const axes = order.some(Boolean) ? order.map((axis) => axis - 1) : [0, 1, 2];
  if (axes.toSorted().join() !== '0,1,2' || word(23) < 0) throw new InputError(`${path}: its header is damaged`);
  const voxelA = [0, 1, 2].map((axis) =>
    Number((real(10 + axis) / (word(7 + axis) || stored[axes.indexOf(axis)])).toPrecision(6)),
  );
  return {
    ...{ stored, mode, axes, start: three(word, 4), voxelA, cellAnglesDeg: three(real, 13) },
    ...{ spaceGroup: word(22), extendedBytes: word(23), isBigEndian },
    // The standard has signed bytes, but IMOD says when it wrote them unsigned, and so does a maximum beyond 127.
    hasUnsignedBytes: word(38) === IMOD_STAMP ? !(word(39) & 1) : real(20) > 127,
  };
}

export interface Statistics {
  least: number;
  most: number;
  mean: number;
  deviation: number;
}

/** Of little-endian floats. */
export function encodeHeader(
  size: Size,
  pixelA: number,
  isVolume: boolean,
  { least, most, mean, deviation }: Statistics,
): Buffer {
  const header = Buffer.alloc(HEADER_BYTES);
  const cell = [size[0], size[1], isVolume ? size[2] : 1];
  const put = (kind: 'writeInt32LE' | 'writeFloatLE', first: number, values: readonly number[]): void => {
    for (const [index, value] of values.entries()) header[kind](value, 4 * (first + index));
  };
  put('writeInt32LE', 0, [...size, 2, 0, 0, 0, ...cell]);
  put('writeFloatLE', 10, [...cell.map((length) => length * pixelA), 90, 90, 90]);
  put('writeInt32LE', 16, [1, 2, 3]);
  put('writeFloatLE', 19, [least, most, mean]);
  put('writeInt32LE', 22, [Number(isVolume)]);
  put('writeInt32LE', 27, [20_140]);
  header.write('MAP DD', 208, 'latin1');
  put('writeFloatLE', 54, [deviation]);
  return header;
}
