import { readFileSync } from 'node:fs';
import { InputError } from '../core/errors.js';
import { packageFile } from '../io/files.js';
import { highWater } from './high-water.js';

/** The exports of `kernels/index.ts`, whose types only AssemblyScript can read. */
type KernelName =
  | 'addBlobs'
  | 'addGaussian'
  | 'addScaled'
  | 'addWhereValid'
  | 'blankConstantRuns'
  | 'blankValueRuns'
  | 'bridgeGaps'
  | 'clipCells'
  | 'copyRows'
  | 'countAbove'
  | 'decodeBigEndian'
  | 'decodeRice'
  | 'dilate'
  | 'dividePlane'
  | 'dropSeedless'
  | 'encodeBigEndian'
  | 'fftColumns'
  | 'fftRows'
  | 'fillBytes'
  | 'fillDithers'
  | 'fillFloats'
  | 'fillNormal'
  | 'filterRow'
  | 'findRuns'
  | 'fitGaussians'
  | 'flagAbove'
  | 'flagAboveCells'
  | 'flood'
  | 'floodingKeys'
  | 'gatherSamples'
  | 'heapBase'
  | 'highestResidual'
  | 'interpolateCells'
  | 'inverseRows'
  | 'labelRuns'
  | 'labelSolePeak'
  | 'listPixels'
  | 'meanMoment'
  | 'medianAlong'
  | 'mergeRuns'
  | 'mixFloats'
  | 'modulate'
  | 'mostOf'
  | 'placeRuns'
  | 'poolAlong'
  | 'raiseTo'
  | 'raiseToRatio'
  | 'replaceFlagged'
  | 'sampleLine'
  | 'sampleSpectrum'
  | 'scaleAndShift'
  | 'sliceSpectrum'
  | 'smoothAlong'
  | 'sortByLabel'
  | 'spreadLabels'
  | 'standardise'
  | 'sumAmplitudes'
  | 'sumBelow'
  | 'sumCells'
  | 'sumCentred'
  | 'sumFloats'
  | 'sumProducts'
  | 'sumShells'
  | 'undither'
  | 'unshuffleBytes'
  | 'weighFloats';

const PAGE_BYTES = 65_536;
const MOST_PAGES = 65_536;
/** Kernels work on 16 bytes at a time, and may touch that many past the end of an array. */
const SLACK_BYTES = 16;

const memory = new WebAssembly.Memory({ initial: 1, maximum: MOST_PAGES, shared: true });
const module = new WebAssembly.Module(readFileSync(packageFile('dist/kernels.wasm')));

/** For the typed functions in this folder only. Each thread has its own instance and memory. */
export const kernels = new WebAssembly.Instance(module, { env: { memory } }).exports as Record<
  KernelName,
  (...args: number[]) => number
>;

/** Arrays that kernels can see. Their buffer type keeps ordinary arrays from being passed by mistake. */
export type Floats = Float32Array<SharedArrayBuffer>;
export type Ints = Int32Array<SharedArrayBuffer>;
export type Bytes = Uint8Array<SharedArrayBuffer>;

interface ArrayType<Array> {
  BYTES_PER_ELEMENT: number;
  new (buffer: SharedArrayBuffer, byteOffset: number, length: number): Array;
}

let buffer = memory.buffer as unknown as SharedArrayBuffer;
const base = kernels.heapBase();
let top = base;

/** An array with arbitrary content, which lasts until the enclosing `withScratch` ends. */
export function allocate<Array>(type: ArrayType<Array>, length: number): Array {
  const start = Math.ceil(top / 16) * 16;
  const end = start + length * type.BYTES_PER_ELEMENT + SLACK_BYTES;
  if (end > MOST_PAGES * PAGE_BYTES)
    throw new InputError('this job needs more than the 4 GiB that one thread can address');
  if (end > buffer.byteLength) {
    memory.grow(Math.ceil((end - buffer.byteLength) / PAGE_BYTES));
    buffer = memory.buffer as unknown as SharedArrayBuffer;
  }
  top = end;
  highWater.bytes = Math.max(highWater.bytes, end - base);
  return new type(buffer, start, length);
}

export function floats(length: number): Floats {
  return allocate(Float32Array<SharedArrayBuffer>, length);
}

export function ints(length: number): Ints {
  return allocate(Int32Array<SharedArrayBuffer>, length);
}

export function bytes(length: number): Bytes {
  return allocate(Uint8Array<SharedArrayBuffer>, length);
}

/** Sets every byte. An array's own `fill` is many times slower, because this memory is shared. */
export function fillBytes<Array extends Floats | Ints | Bytes>(array: Array, byte: number): Array {
  kernels.fillBytes(array.byteOffset, array.byteLength, byte);
  return array;
}

export function copyOfFloats(values: ArrayLike<number>): Floats {
  const copy = floats(values.length);
  copy.set(values);
  return copy;
}

export function copyOfInts(values: ArrayLike<number>): Ints {
  const copy = ints(values.length);
  copy.set(values);
  return copy;
}

/** Frees everything that `work` allocates. It must be synchronous, and must copy out what it returns. */
export function withScratch<Result>(work: () => Result): Result {
  const mark = top;
  try {
    return work();
  } finally {
    top = mark;
  }
}
