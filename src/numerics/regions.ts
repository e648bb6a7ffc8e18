import { DisjointSets } from './disjoint-sets.js';
import type { Box } from './geometry.js';
import { allocate, kernels, withScratch } from './memory.js';
import type { Plane } from './plane.js';

/** Horizontal runs of pixels, four numbers each: y, first x, the x after the last, and 1 if it holds a seed. */
export type Runs = Int32Array;

export const RUN_LENGTH = 4;

/** Pixels that touch, by side or corner. */
export interface Region {
  runs: Runs;
  box: Box;
  pixelCount: number;
  seeded: boolean;
}

/** The runs at or above `threshold`, in reading order. A seed is a pixel at or above `seedThreshold`. */
export function findRuns({ data, stride, width, height, box }: Plane, threshold: number, seedThreshold: number): Runs {
  return withScratch(() => {
    const runs = allocate(Int32Array, RUN_LENGTH * Math.ceil(width / 2) * height);
    const count = kernels.findRuns(
      data.byteOffset,
      stride,
      width,
      height,
      box.x0,
      box.y0,
      threshold,
      seedThreshold,
      runs.byteOffset,
    );
    return runs.slice(0, RUN_LENGTH * count);
  });
}

/** Puts runs from anywhere into reading order, and joins those that a tile's edge has cut. */
export function mergeRuns(parts: readonly Runs[]): Runs {
  const all = new Int32Array(parts.reduce((length, part) => length + part.length, 0));
  let filled = 0;
  for (const part of parts) {
    all.set(part, filled);
    filled += part.length;
  }
  const order = Array.from({ length: all.length / RUN_LENGTH }, (_, index) => index * RUN_LENGTH);
  order.sort((a, b) => all[a] - all[b] || all[a + 1] - all[b + 1]);
  const merged = new Int32Array(all.length);
  let last = -RUN_LENGTH;
  for (const run of order) {
    if (last < 0 || merged[last] !== all[run] || merged[last + 2] !== all[run + 1]) {
      last += RUN_LENGTH;
      merged[last] = all[run];
      merged[last + 1] = all[run + 1];
    }
    merged[last + 2] = all[run + 2];
    merged[last + 3] |= all[run + 3];
  }
  return merged.slice(0, last + RUN_LENGTH);
}

/** Groups runs that are in reading order. The regions come in the order of their first pixels. */
export function labelRuns(runs: Runs, wanted: (region: Omit<Region, 'runs'>) => boolean): Region[] {
  const count = runs.length / RUN_LENGTH;
  const sets = new DisjointSets(count);
  for (let run = 0, above = 0; run < runs.length; run += RUN_LENGTH) {
    const rowAbove = runs[run] - 1;
    while (runs[above] < rowAbove || (runs[above] === rowAbove && runs[above + 2] < runs[run + 1])) above += RUN_LENGTH;
    for (let other = above; runs[other] === rowAbove && runs[other + 1] <= runs[run + 2]; other += RUN_LENGTH) {
      sets.join(run / RUN_LENGTH, other / RUN_LENGTH);
    }
  }

  const members = new Map<number, Omit<Region, 'runs'> & { starts: number[] }>();
  for (let run = 0; run < runs.length; run += RUN_LENGTH) {
    const root = sets.find(run / RUN_LENGTH);
    let region = members.get(root);
    if (!region) {
      region = { starts: [], box: { x0: runs[run + 1], y0: runs[run], x1: 0, y1: 0 }, pixelCount: 0, seeded: false };
      members.set(root, region);
    }
    region.starts.push(run);
    region.box.x0 = Math.min(region.box.x0, runs[run + 1]);
    region.box.x1 = Math.max(region.box.x1, runs[run + 2]);
    region.box.y1 = runs[run] + 1;
    region.pixelCount += runs[run + 2] - runs[run + 1];
    region.seeded ||= runs[run + 3] === 1;
  }
  return [...members.values()].filter(wanted).map(({ starts, box, pixelCount, seeded }) => {
    const own = new Int32Array(starts.length * RUN_LENGTH);
    for (let index = 0; index < own.length; index++) own[index] = runs[starts[index >> 2] + (index & 3)];
    return { runs: own, box, pixelCount, seeded };
  });
}
