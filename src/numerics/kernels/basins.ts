// A watershed over a list of connected pixels. Pixels are indexes into planes, and never lie on their border.
import { findRoot, floatAt, intAt, setInt } from './lanes';

const UNLABELLED = -1;

function valueAt(plane: usize, pixel: i32): f32 {
  return load<f32>(floatAt(plane, pixel));
}

/** The pixel itself is number 4 of the nine. Up to 8, 11/32 serves as a third. */
function neighbour(pixel: i32, stride: i32, number: i32): i32 {
  const row = (number * 11) >> 5;
  return pixel + (row - 1) * stride + number - 3 * row - 1;
}

/**
 * Most islands have one summit that is `leastPeak` sigmas high, and need no flood. If so, this labels every pixel 0 and
 * returns the highest. Otherwise it returns -1.
 */
export function labelSolePeak(
  values: usize,
  sigmas: usize,
  stride: i32,
  pixels: usize,
  count: i32,
  leastPeak: f32,
  labels: usize,
): i32 {
  let highest = intAt(pixels, 0);
  for (let index = 1; index < count; index++)
    if (valueAt(values, intAt(pixels, index)) > valueAt(values, highest)) highest = intAt(pixels, index);
  for (let index = 0; index < count; index++) {
    const pixel = intAt(pixels, index);
    const value = valueAt(values, pixel);
    let isRival = pixel !== highest && value >= leastPeak * valueAt(sigmas, pixel);
    for (let number = 0; isRival && number < 9; number++)
      isRival = !(valueAt(values, neighbour(pixel, stride, number)) > value);
    if (isRival) return -1;
  }
  for (let index = 0; index < count; index++) setInt(labels, intAt(pixels, index), 0);
  return highest;
}

/** Writes 64-bit keys whose ascending order is that of falling value, and then of rising pixel. */
export function floodingKeys(values: usize, pixels: usize, count: i32, keys: usize): void {
  for (let index = 0; index < count; index++) {
    const bits = intAt(values, intAt(pixels, index));
    setInt(keys, 2 * index, intAt(pixels, index));
    setInt(keys, 2 * index + 1, bits < 0 ? bits : bits ^ i32.MAX_VALUE);
  }
}

/**
 * Floods from the top, in the order of the sorted `keys`. Where two slopes meet, the lower peak keeps its basin if it
 * is `leastPeak` sigmas high and `prominence` sigmas and `dipShare` of that above the saddle.
 * Returns the number of peaks, highest first.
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
  dipShare: f32,
  labels: usize,
  peaks: usize,
  ranges: usize,
  owners: usize,
): i32 {
  let summitCount = 0;
  for (let index = 0; index < count; index++) {
    const pixel = intAt(keys, 2 * index);
    let uphill = -1;
    for (let number = 0; number < 9; number++) {
      const next = neighbour(pixel, stride, number);
      if (intAt(labels, next) !== UNLABELLED && (uphill < 0 || valueAt(values, next) > valueAt(values, uphill)))
        uphill = next;
    }
    const own = uphill < 0 ? summitCount++ : intAt(labels, uphill);
    setInt(labels, pixel, own);
    if (uphill < 0) {
      setInt(peaks, own, pixel);
      setInt(ranges, own, own);
      setInt(owners, own, own);
    }
    for (let number = 0; number < 9; number++) {
      const other = intAt(labels, neighbour(pixel, stride, number));
      if (other === UNLABELLED || other === own) continue;
      // Summits are numbered from the highest, and each range of connected hills is named by its highest.
      const ownRange = findRoot(ranges, own);
      const otherRange = findRoot(ranges, other);
      if (ownRange === otherRange) continue;
      const lower = max(ownRange, otherRange);
      const height = valueAt(values, intAt(peaks, lower));
      const sigma = valueAt(sigmas, intAt(peaks, lower));
      const standsOut =
        height >= leastPeak * sigma && height - valueAt(values, pixel) >= prominence * sigma + dipShare * height;
      if (!standsOut) setInt(owners, lower, lower === ownRange ? other : own);
      setInt(ranges, lower, min(ownRange, otherRange));
    }
  }

  const basinOfSummit = ranges;
  let peakCount = 0;
  for (let summit = 0; summit < summitCount; summit++) {
    if (intAt(owners, summit) !== summit) continue;
    setInt(peaks, peakCount, intAt(peaks, summit));
    setInt(basinOfSummit, summit, peakCount++);
  }
  for (let index = 0; index < count; index++) {
    const pixel = intAt(keys, 2 * index);
    setInt(labels, pixel, intAt(basinOfSummit, findRoot(owners, intAt(labels, pixel))));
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
      const pixel = intAt(pixels, index);
      for (let number = 0; number < 9; number++) {
        const next = neighbour(pixel, stride, number);
        if (intAt(labels, next) !== UNLABELLED || !(valueAt(values, next) < ceiling * valueAt(sigmas, next))) continue;
        setInt(labels, next, intAt(labels, pixel));
        setInt(pixels, reached++, next);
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
    const next = intAt(labels, intAt(pixels, index)) + 1;
    if (next < labelCount) setInt(ends, next, intAt(ends, next) + 1);
  }
  for (let label = 1; label < labelCount; label++) setInt(ends, label, intAt(ends, label) + intAt(ends, label - 1));
  for (let index = 0; index < count; index++) {
    const label = intAt(labels, intAt(pixels, index));
    setInt(sorted, intAt(ends, label), intAt(pixels, index));
    setInt(ends, label, intAt(ends, label) + 1);
  }
}
