import type { Box } from './geometry.js';
import { copyOfInts, type Ints, ints, kernels, withScratch } from './memory.js';
import type { Plane } from './plane.js';

/** Horizontal runs of pixels, four numbers each: y, first x, the x after the last, and 1 if it holds a seed. */
export type Runs = Int32Array;

export const RUN_LENGTH = 4;
/** The length of a region's record in `kernels/regions.ts`. */
const RECORD = 7;
/** Runs are found this many pixels at a time, so that the room for the worst case stays small. */
const BAND_PIXELS = 1 << 16;

const NO_EDGE: Box = { x0: -1, y0: -1, x1: -1, y1: -1 };

/** Pixels that touch, by side or corner. */
export interface Region {
  runs: Runs;
  box: Box;
  pixelCount: number;
}

export function concatenateRuns(
  parts: readonly Runs[],
  create = (length: number): Runs => new Int32Array(length),
): Runs {
  const all = create(parts.reduce((length, part) => length + part.length, 0));
  let filled = 0;
  for (const part of parts) {
    all.set(part, filled);
    filled += part.length;
  }
  return all;
}

/** The runs at or above `threshold`, in reading order. A seed is a pixel at or above `seedThreshold`. */
export function findRuns({ data, stride, width, height, box }: Plane, threshold: number, seedThreshold: number): Runs {
  return withScratch(() => {
    const bandRows = Math.min(height, Math.ceil(BAND_PIXELS / width));
    const runs = ints(RUN_LENGTH * Math.ceil(width / 2) * bandRows);
    const bands: Runs[] = [];
    for (let row = 0; row < height; row += bandRows) {
      const count = kernels.findRuns(
        data.byteOffset + 4 * row * stride,
        stride,
        width,
        Math.min(bandRows, height - row),
        box.x0,
        box.y0 + row,
        threshold,
        seedThreshold,
        runs.byteOffset,
      );
      bands.push(runs.slice(0, RUN_LENGTH * count));
    }
    return concatenateRuns(bands);
  });
}

/** Puts the runs of tiles, each and all in reading order, into one list, and joins those that an edge has cut. */
export function mergeRuns(parts: readonly Runs[], { y0, y1 }: Box): Runs {
  return withScratch(() => {
    const all = concatenateRuns(parts, ints);
    const merged = ints(all.length);
    const starts = ints(y1 - y0 + 1).fill(0).byteOffset;
    const count = kernels.mergeRuns(all.byteOffset, all.length / RUN_LENGTH, y0, y1 - y0, starts, merged.byteOffset);
    return merged.slice(0, RUN_LENGTH * count);
  });
}

function label(runs: Runs): { copy: Ints; count: number; labels: number; records: Ints } {
  const [copy, count] = [copyOfInts(runs), runs.length / RUN_LENGTH];
  const [labels, records] = [ints(count).byteOffset, ints(RECORD * count)];
  const regionCount = kernels.labelRuns(copy.byteOffset, count, labels, records.byteOffset);
  return { copy, count, labels, records: records.subarray(0, RECORD * regionCount) };
}

/** The runs of the regions that hold a seed and `leastPixels`, or that touch the edge of `tile` and may yet. */
export function dropSeedless(runs: Runs, tile = NO_EDGE, leastPixels = 0): Runs {
  const { x0, y0, x1, y1 } = tile;
  return withScratch(() => {
    const { copy, count, labels, records } = label(runs);
    const kept = kernels.dropSeedless(copy.byteOffset, count, labels, records.byteOffset, leastPixels, x0, y0, x1, y1);
    return copy.slice(0, RUN_LENGTH * kept);
  });
}

/** Groups runs that are in reading order. The regions that hold a seed come in the order of their first pixels. */
export function seededRegions(runs: Runs, leastPixels = 0): Region[] {
  return withScratch(() => {
    const { copy, count, labels, records } = label(runs);
    const places = ints(records.length / RECORD).fill(-1);
    const grouped = new Int32Array(runs.length);
    const regions: Region[] = [];
    for (let first = 0, place = 0; first < records.length; first += RECORD) {
      if (!records[first + 5] || records[first + 4] < leastPixels) continue;
      places[first / RECORD] = place;
      regions.push({
        runs: grouped.subarray(RUN_LENGTH * place, RUN_LENGTH * (place + records[first + 6])),
        box: { x0: records[first], y0: records[first + 1], x1: records[first + 2], y1: records[first + 3] },
        pixelCount: records[first + 4],
      });
      place += records[first + 6];
    }
    const target = ints(runs.length);
    kernels.placeRuns(copy.byteOffset, count, labels, places.byteOffset, target.byteOffset);
    grouped.set(target);
    return regions;
  });
}

/** For each run its region, numbered from 0 in the order of their first pixels; and each region's pixel count. */
export function numberRegions(runs: Runs): { regionOfRun: Int32Array; pixelCounts: Int32Array } {
  return withScratch(() => {
    const { copy, count, labels, records } = label(runs);
    return {
      regionOfRun: new Int32Array(copy.buffer, labels, count).slice(),
      pixelCounts: Int32Array.from({ length: records.length / RECORD }, (_, region) => records[RECORD * region + 4]),
    };
  });
}

/** Calls `visit` with each run as a box. */
export function forEachRun(runs: Runs, visit: (box: Box, seeded: boolean) => void): void {
  for (let run = 0; run < runs.length; run += RUN_LENGTH)
    visit({ x0: runs[run + 1], y0: runs[run], x1: runs[run + 2], y1: runs[run] + 1 }, runs[run + 3] === 1);
}

/** Of runs in reading order, the place of the first that ends after (x, y). */
function firstRunAfter(runs: Runs, x: number, y: number): number {
  let [low, high] = [0, runs.length / RUN_LENGTH];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((runs[RUN_LENGTH * middle] - y || runs[RUN_LENGTH * middle + 2] - x) > 0) high = middle;
    else low = middle + 1;
  }
  return RUN_LENGTH * low;
}

/** Of runs in reading order, the number of the one that holds a pixel, or -1. */
export function runAt(runs: Runs, x: number, y: number): number {
  const run = firstRunAfter(runs, x, y);
  return runs[run] === y && runs[run + 1] <= x ? run / RUN_LENGTH : -1;
}

/** The runs of whole rows, from runs in reading order. */
export function runsInRows(runs: Runs, { y0, y1 }: Box): Runs {
  return runs.slice(firstRunAfter(runs, -Infinity, y0), firstRunAfter(runs, -Infinity, y1));
}

/** The parts of `runs`, which are in reading order, that `others` cover. They keep their seed flags. */
export function intersectRuns(runs: Runs, others: Runs): Runs {
  const common: number[] = [];
  forEachRun(others, ({ x0, y0, x1 }) => {
    for (let run = firstRunAfter(runs, x0, y0); runs[run] === y0 && runs[run + 1] < x1; run += RUN_LENGTH)
      common.push(y0, Math.max(x0, runs[run + 1]), Math.min(x1, runs[run + 2]), runs[run + 3]);
  });
  return Int32Array.from(common);
}

/** The pixels that are in either, in reading order. */
export function uniteRuns(first: Runs, second: Runs): Runs {
  const boxes: Box[] = [];
  for (const runs of [first, second]) forEachRun(runs, (box) => boxes.push(box));
  const united: number[] = [];
  for (const { x0, y0, x1 } of boxes.sort((a, b) => a.y0 - b.y0 || a.x0 - b.x0)) {
    const end = united.length - 2;
    if (united[end - 2] === y0 && x0 <= united[end]) united[end] = Math.max(united[end], x1);
    else united.push(y0, x0, x1, 1);
  }
  return Int32Array.from(united);
}

/** The runs that fill a box. */
export function runsOfBox({ x0, y0, x1, y1 }: Box): Runs {
  const runs = new Int32Array(RUN_LENGTH * (y1 - y0));
  for (let y = y0; y < y1; y++) runs.set([y, x0, x1, 1], RUN_LENGTH * (y - y0));
  return runs;
}

export function countPixels(runs: Runs): number {
  let count = 0;
  for (let run = 0; run < runs.length; run += RUN_LENGTH) count += runs[run + 2] - runs[run + 1];
  return count;
}
