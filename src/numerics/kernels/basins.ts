// A watershed over a list of connected pixels. Pixels are indexes into planes, and never lie on their border.
import { floatAt } from './lanes';

const UNLABELLED = -1;

function get(array: usize, index: i32): i32 {
  return load<i32>(floatAt(array, index));
}

function set(array: usize, index: i32, value: i32): void {
  store<i32>(floatAt(array, index), value);
}

function valueAt(plane: usize, pixel: i32): f32 {
  return load<f32>(floatAt(plane, pixel));
}

/** The pixel itself is number 4 of the nine. */
function neighbour(pixel: i32, stride: i32, number: i32): i32 {
  return pixel + (number / 3 - 1) * stride + (number % 3) - 1;
}

function findRoot(parents: usize, start: i32): i32 {
  let item = start;
  for (; get(parents, item) !== item; item = get(parents, item)) set(parents, item, get(parents, get(parents, item)));
  return item;
}

/** Lists the pixels of runs, in a plane whose corner is (x0, y0). */
export function listPixels(runs: usize, runCount: i32, x0: i32, y0: i32, stride: i32, pixels: usize): void {
  for (let run = 0, count = 0; run < 4 * runCount; run += 4) {
    for (let x = get(runs, run + 1); x < get(runs, run + 2); x++)
      set(pixels, count++, (get(runs, run) - y0) * stride + x - x0);
  }
}

/** Writes 64-bit keys whose ascending order is that of falling value, for positive values, and then of rising pixel. */
export function floodingKeys(values: usize, pixels: usize, count: i32, keys: usize): void {
  for (let index = 0; index < count; index++) {
    set(keys, 2 * index, get(pixels, index));
    set(keys, 2 * index + 1, ~get(values, get(pixels, index)));
  }
}

/**
 * Floods from the top, in the order of the sorted `keys`. Where two slopes meet, the lower peak keeps its basin if it
 * is `leastPeak` sigmas high and `prominence` sigmas above the saddle. Returns the number of peaks, highest first.
 * `labels` must be all -1. `peaks`, `ranges` and `owners` each hold `count` integers; the last two are scratch.
 */
export function flood(
  values: usize,
  sigmas: usize,
  stride: i32,
  keys: usize,
  count: i32,
  leastPeak: f32,
  prominence: f32,
  labels: usize,
  peaks: usize,
  ranges: usize,
  owners: usize,
): i32 {
  let summitCount = 0;
  for (let index = 0; index < count; index++) {
    const pixel = get(keys, 2 * index);
    let uphill = -1;
    for (let number = 0; number < 9; number++) {
      const next = neighbour(pixel, stride, number);
      if (get(labels, next) !== UNLABELLED && (uphill < 0 || valueAt(values, next) > valueAt(values, uphill)))
        uphill = next;
    }
    const own = uphill < 0 ? summitCount++ : get(labels, uphill);
    set(labels, pixel, own);
    if (uphill < 0) {
      set(peaks, own, pixel);
      set(ranges, own, own);
      set(owners, own, own);
    }
    for (let number = 0; number < 9; number++) {
      const other = get(labels, neighbour(pixel, stride, number));
      if (other === UNLABELLED || other === own) continue;
      // Summits are numbered from the highest, and each range of connected hills is named by its highest.
      const ownRange = findRoot(ranges, own);
      const otherRange = findRoot(ranges, other);
      if (ownRange === otherRange) continue;
      const lower = max(ownRange, otherRange);
      const height = valueAt(values, get(peaks, lower));
      const sigma = valueAt(sigmas, get(peaks, lower));
      const standsOut = height >= leastPeak * sigma && height - valueAt(values, pixel) >= prominence * sigma;
      if (!standsOut) set(owners, lower, lower === ownRange ? other : own);
      set(ranges, lower, min(ownRange, otherRange));
    }
  }

  const basinOfSummit = ranges;
  let peakCount = 0;
  for (let summit = 0; summit < summitCount; summit++) {
    if (get(owners, summit) !== summit) continue;
    set(peaks, peakCount, get(peaks, summit));
    set(basinOfSummit, summit, peakCount++);
  }
  for (let index = 0; index < count; index++) {
    const pixel = get(keys, 2 * index);
    set(labels, pixel, get(basinOfSummit, findRoot(owners, get(labels, pixel))));
  }
  return peakCount;
}

/** Spreads labels by `steps` pixels over values below `ceiling` sigmas. Appends to `pixels` and returns their count. */
export function spreadLabels(
  values: usize,
  sigmas: usize,
  stride: i32,
  ceiling: f32,
  steps: i32,
  labels: usize,
  pixels: usize,
  count: i32,
): i32 {
  let reached = count;
  for (let step = 0, index = 0; step < steps; step++) {
    const end = reached;
    for (; index < end; index++) {
      const pixel = get(pixels, index);
      for (let number = 0; number < 9; number++) {
        const next = neighbour(pixel, stride, number);
        if (get(labels, next) !== UNLABELLED || !(valueAt(values, next) < ceiling * valueAt(sigmas, next))) continue;
        set(labels, next, get(labels, pixel));
        set(pixels, reached++, next);
      }
    }
  }
  return reached;
}

/** A counting sort. `ends` must be zeros, one for each label, and becomes the index after each label's last pixel. */
export function sortByLabel(
  labels: usize,
  labelCount: i32,
  pixels: usize,
  count: i32,
  sorted: usize,
  ends: usize,
): void {
  for (let index = 0; index < count; index++) {
    const next = get(labels, get(pixels, index)) + 1;
    if (next < labelCount) set(ends, next, get(ends, next) + 1);
  }
  for (let label = 1; label < labelCount; label++) set(ends, label, get(ends, label) + get(ends, label - 1));
  for (let index = 0; index < count; index++) {
    const label = get(labels, get(pixels, index));
    set(sorted, get(ends, label), get(pixels, index));
    set(ends, label, get(ends, label) + 1);
  }
}
