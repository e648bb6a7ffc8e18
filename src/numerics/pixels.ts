// Lists of pixels, each an index into the planes of one box.
import { copyOfInts, type Ints, ints, kernels } from './memory.js';
import type { Plane } from './plane.js';
import { type Region, RUN_LENGTH } from './regions.js';

export function listPixels({ runs, pixelCount }: Omit<Region, 'box'>, { box, stride }: Plane): Ints {
  const copy = copyOfInts(runs);
  const pixels = ints(pixelCount);
  kernels.listPixels(copy.byteOffset, runs.length / RUN_LENGTH, box.x0, box.y0, stride, pixels.byteOffset);
  return pixels;
}

export function joinPixels(lists: readonly ArrayLike<number>[]): Ints {
  const joined = ints(lists.reduce((length, list) => length + list.length, 0));
  let filled = 0;
  for (const list of lists) {
    joined.set(list, filled);
    filled += list.length;
  }
  return joined;
}

export function meanOver(pixels: Ints, { data }: Plane): number {
  return kernels.meanMoment(data.byteOffset, pixels.byteOffset, pixels.length, 0);
}

export function rmsOver(pixels: Ints, { data }: Plane): number {
  return Math.sqrt(kernels.meanMoment(data.byteOffset, pixels.byteOffset, pixels.length, 1));
}

export function countAbove(pixels: Ints, { data }: Plane, threshold: number): number {
  return kernels.countAbove(data.byteOffset, pixels.byteOffset, pixels.length, threshold);
}
