import { allocate, fillBytes, type Ints, ints, kernels } from './memory.js';
import type { Plane } from './plane.js';

export interface Basin {
  peak: number;
  pixels: Ints;
}

/** Heights are in units of the local sigma. */
export interface BasinRules {
  /** A lower peak has its own basin only if it is this high, and this far above its saddle. */
  leastPeak: number;
  prominence: number;
  /** The saddle must be lower still by this share of the peak. */
  dipShare: number;
  /** Basins then grow this many pixels outwards, over values below `marginCeiling`. */
  marginPx: number;
  marginCeiling: number;
}

/**
 * Splits connected pixels among their peaks, highest first.
 * The planes must reach one pixel beyond the margin.
 */
export function watershed(values: Plane, sigmas: Plane, pixels: Ints, rules: BasinRules): Basin[] {
  const { stride, data } = values;
  const count = pixels.length;
  // Every byte at 255 makes a label of -1.
  const labels = fillBytes(ints(data.length), 255).byteOffset;
  const solePeak = kernels.labelSolePeak(
    data.byteOffset,
    sigmas.data.byteOffset,
    stride,
    pixels.byteOffset,
    count,
    rules.leastPeak,
    labels,
  );
  const peaks = solePeak < 0 ? flood(values, sigmas, pixels, rules, labels) : [solePeak];
  const grown = ints(data.length);
  grown.set(pixels);
  const grownCount = kernels.spreadLabels(
    data.byteOffset,
    sigmas.data.byteOffset,
    stride,
    rules.marginCeiling,
    rules.marginPx,
    labels,
    grown.byteOffset,
    count,
  );

  if (peaks.length === 1) return [{ peak: peaks[0], pixels: grown.subarray(0, grownCount) }];

  const sorted = ints(grownCount);
  const ends = ints(peaks.length).fill(0);
  kernels.sortByLabel(labels, peaks.length, grown.byteOffset, grownCount, sorted.byteOffset, ends.byteOffset);
  return peaks.map((peak, basin) => ({ peak, pixels: sorted.subarray(basin && ends[basin - 1], ends[basin]) }));
}

/** Labels the pixels, and gives each label's peak. */
function flood({ data, stride }: Plane, sigmas: Plane, pixels: Ints, rules: BasinRules, labels: number): number[] {
  const count = pixels.length;
  const keys = allocate(BigUint64Array, count);
  kernels.floodingKeys(data.byteOffset, pixels.byteOffset, count, keys.byteOffset);
  keys.sort();
  const peaks = ints(3 * count);
  const peakCount = kernels.flood(
    data.byteOffset,
    sigmas.data.byteOffset,
    stride,
    keys.byteOffset,
    count,
    rules.leastPeak,
    rules.prominence,
    rules.dipShare,
    labels,
    peaks.byteOffset,
    peaks.byteOffset + 4 * count,
    peaks.byteOffset + 8 * count,
  );
  return Array.from(peaks.subarray(0, peakCount));
}
