import { readFileSync } from 'node:fs';
import { InputError } from '../../../core/errors.js';
import { startsWith } from './fits-file.js';
import { readSourceList } from './source-list.js';

const NPY_SIGNATURE = '\x93NUMPY';
const MOST_VERTICES = 10_000;

export type Position = [raDeg: number, decDeg: number];

function readNpy(path: string): Position[] {
  const file = readFileSync(path);
  // The header is a line of Python, padded so that the data are aligned.
  const dataOffset = file.indexOf('\n', 10) + 1;
  const header = file.toString('latin1', 0, dataOffset);
  const count = Number(/'shape': *\((\d+), *2\)/.exec(header)?.[1]);
  if (!/'descr': *'<f8'/.test(header) || !(dataOffset + 16 * count <= file.length))
    throw new InputError(`${path}: it must hold a whole float64 array with a row of RA and Dec for each vertex`);
  const [rowStep, columnStep] = /'fortran_order': *True/.test(header) ? [8, 8 * count] : [16, 8];
  return Array.from({ length: count }, (_, row) => [
    file.readDoubleLE(dataOffset + row * rowStep),
    file.readDoubleLE(dataOffset + row * rowStep + columnStep),
  ]);
}

function readTable(path: string): Position[] {
  const { raDeg, decDeg } = readSourceList(path, { positionsOnly: true });
  return Array.from(raDeg, (ra, row) => [ra, decDeg[row]]);
}

/** The corners of a polygon, from NumPy's `.npy` or a table with the columns RA and DEC. */
export function readVertices(path: string): Position[] {
  const vertices = startsWith(path, NPY_SIGNATURE) ? readNpy(path) : readTable(path);
  if (vertices.length < 3 || vertices.length > MOST_VERTICES)
    throw new InputError(`${path}: a polygon needs 3 to ${MOST_VERTICES} vertices, and this has ${vertices.length}`);
  return vertices;
}
