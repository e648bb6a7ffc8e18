import { allocate, type Ints, ints, kernels } from './memory.js';
import type { Plane } from './plane.js';

export interface Basin {
  peak: number;
  pixels: Ints;
}

/** All in units of the local sigma. */
export interface BasinRules {
  /** A lower peak has its own basin only if it is this high, and this far above its saddle. */
  leastPeak: number;
  prominence: number;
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
  const keys = allocate(BigUint64Array, count);
  kernels.floodingKeys(data.byteOffset, pixels.byteOffset, count, keys.byteOffset);
  keys.sort();

  const labels = ints(data.length).fill(-1).byteOffset;
  const peaks = ints(3 * count);
  const peakCount = kernels.flood(
    data.byteOffset,
    sigmas.data.byteOffset,
    stride,
    keys.byteOffset,
    count,
    rules.leastPeak,
    rules.prominence,
    labels,
    peaks.byteOffset,
    peaks.byteOffset + 4 * count,
    peaks.byteOffset + 8 * count,
  );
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

  const sorted = ints(grownCount);
  const ends = ints(peakCount).fill(0);
  kernels.sortByLabel(labels, peakCount, grown.byteOffset, grownCount, sorted.byteOffset, ends.byteOffset);
  const basins: Basin[] = [];
  for (let basin = 0; basin < peakCount; basin++)
    basins.push({ peak: peaks[basin], pixels: sorted.subarray(basin && ends[basin - 1], ends[basin]) });
  return basins;
}
