// Images and volumes in kernel memory, with x fastest. Along each axis the origin is sample floor(length / 2).
import { type Floats, fillBytes, floats, kernels, withScratch } from './memory.js';
import { apply, type Matrix3, plus, type Vector } from './rotations.js';

export type Size = readonly [nx: number, ny: number, nz: number];

export interface Grid {
  size: Size;
  data: Floats;
}

export function cubeOf(side: number): Size {
  return [side, side, side];
}

/** With arbitrary content. */
export function createGrid(size: Size): Grid {
  return { size, data: floats(size[0] * size[1] * size[2]) };
}

export function zeroGrid(size: Size): Grid {
  return { size, data: fillBytes(createGrid(size).data, 0) };
}

/** target = target * keep + source * add + offset */
export function mix(target: Floats, keep: number, source: Floats, add: number, offset = 0): void {
  kernels.mixFloats(target.byteOffset, source.byteOffset, target.length, keep, add, offset);
}

export function rescale(values: Floats, factor: number, offset = 0): void {
  mix(values, factor, values, 0, offset);
}

export function meanOfFloats({ byteOffset, length }: Floats): number {
  return kernels.sumFloats(byteOffset, length) / length;
}

export function extentOf({ byteOffset, length }: Floats): [least: number, most: number] {
  return [-kernels.mostOf(byteOffset, length, -1), kernels.mostOf(byteOffset, length, 1)];
}

export function covariance(a: Floats, b: Floats, aMean = meanOfFloats(a), bMean = meanOfFloats(b)): number {
  return kernels.sumCentred(a.byteOffset, b.byteOffset, a.length, aMean, bMean) / a.length;
}

export function correlation(a: Floats, b: Floats): number {
  return covariance(a, b) / Math.sqrt(covariance(a, a) * covariance(b, b));
}

/** Adds normal noise that depends only on the keys and on `index`, which tells images apart. */
export function addNoise(values: Floats, sigma: number, keys: readonly number[], index: number): void {
  withScratch(() => {
    const noise = floats(values.length);
    kernels.fillNormal(noise.byteOffset, values.length, 1, 0, index, keys[0], keys[1]);
    mix(values, 1, noise, sigma);
  });
}

/** The mean of a cube's faces. */
export function borderMean({ size: [side], data }: Grid): number {
  let sum = 0;
  for (let a = 0; a < side; a++)
    for (let b = 0; b < side; b++)
      for (const edge of [0, side - 1])
        sum +=
          data[(edge * side + a) * side + b] + data[(a * side + edge) * side + b] + data[(a * side + b) * side + edge];
  return sum / (6 * side * side);
}

/** Keeps a cube within `radius` of a sample, and fades it to 0 by a raised cosine over the next `edge` samples. */
export function maskSphere({ size: [side], data }: Grid, radius: number, edge: number, centre: Vector): void {
  const [cx, cy, cz] = centre.map((offset) => offset + (side >> 1));
  const weights = Float32Array.from({ length: 3 * side * side }, (_, square) =>
    taper(Math.sqrt(square), radius, radius + edge),
  );
  for (let row = 0; row < side * side; row++) {
    const rest = ((row % side) - cy) ** 2 + (Math.floor(row / side) - cz) ** 2;
    for (let x = -cx, at = row * side; x < side - cx; x++, at++) data[at] *= weights[rest + x * x];
  }
}

/** 1 up to `from`, then a raised cosine to 0 at `to`. */
export function taper(value: number, from: number, to: number): number {
  return (1 + Math.cos(Math.PI * Math.max(0, Math.min(1, (value - from) / (to - from))))) / 2;
}

/** The grid whose value at p is the source's at `matrix` p + `shift`, and `fill` outside the source. */
export function resample(source: Grid, size: Size, matrix: Matrix3, shift: Vector, fill: number): Grid {
  const target = createGrid(size);
  const [nx, ny, nz] = size;
  const origin = plus(
    shift,
    source.size.map((length) => length >> 1),
  );
  const [sx, sy, sz] = source.size;
  for (let row = 0; row < ny * nz; row++) {
    const [x, y, z] = plus(
      origin,
      apply(matrix, [-(nx >> 1), (row % ny) - (ny >> 1), Math.floor(row / ny) - (nz >> 1)]),
    );
    const line = target.data.byteOffset + 4 * row * nx;
    kernels.sampleLine(source.data.byteOffset, sx, sy, sz, line, nx, x, y, z, matrix[0], matrix[3], matrix[6], fill);
  }
  return target;
}

export const BLOB_FLOATS = 14;

/**
 * Each blob is x, y and z from the cube's corner, its reach, and five pairs of a Gaussian's height and 1 / sigma². Sigma²
 * includes `blur`, which is undone to the third order: the net filter is exp(-u) (1 + u + u²/2 + u³/6), with
 * u = blur (2 pi f)² / 2, along each axis.
 */
export function addBlobs({ size: [side], data }: Grid, blobs: Floats, blur: number): void {
  withScratch(() => {
    const tables = floats(15 * (side + 4)).byteOffset;
    // Short calls, so that the optimised kernel takes over early.
    for (let first = 0; first < blobs.length; first += 256 * BLOB_FLOATS) {
      const count = Math.min(256, (blobs.length - first) / BLOB_FLOATS);
      kernels.addBlobs(data.byteOffset, side, blobs.byteOffset + 4 * first, count, blur, tables);
    }
  });
}
