import { DisjointSets } from './disjoint-sets.js';

export const UNLABELLED = -1;

function neighbourOffsets(stride: number): number[] {
  return [-stride - 1, -stride, -stride + 1, -1, 1, stride - 1, stride, stride + 1];
}

export interface Basins {
  /** The pixel of each significant peak, highest first. */
  peaks: number[];
  /** For each pixel of the image, its index in `peaks`, or `UNLABELLED`. */
  labels: Int32Array;
}

/**
 * Splits connected pixels among their peaks by flooding from the top. Where two slopes meet, `standsOut` decides
 * whether the lower peak keeps its basin. No pixel may lie on the border of the image.
 */
export function watershed(
  values: Float32Array,
  stride: number,
  pixels: readonly number[],
  standsOut: (peak: number, saddle: number) => boolean,
): Basins {
  const labels = new Int32Array(values.length).fill(UNLABELLED);
  const offsets = neighbourOffsets(stride);
  const summits: number[] = [];
  const absorbedBy: number[] = [];
  // Summits are numbered from the highest, so each range of connected hills is named by its highest summit.
  const ranges = new DisjointSets(pixels.length);

  for (const pixel of pixels.toSorted((a, b) => values[b] - values[a] || a - b)) {
    let uphill = -1;
    for (const offset of offsets) {
      if (labels[pixel + offset] !== UNLABELLED && (uphill < 0 || values[pixel + offset] > values[uphill]))
        uphill = pixel + offset;
    }
    const own = uphill < 0 ? summits.push(pixel) - 1 : labels[uphill];
    labels[pixel] = own;
    for (const offset of offsets) {
      const other = labels[pixel + offset];
      if (other === UNLABELLED || other === own || ranges.find(other) === ranges.find(own)) continue;
      const lower = Math.max(ranges.find(own), ranges.find(other));
      if (!standsOut(summits[lower], pixel)) absorbedBy[lower] = lower === ranges.find(own) ? other : own;
      ranges.join(own, other);
    }
  }

  const peaks: number[] = [];
  const finalLabels = summits.map((pixel, summit) =>
    absorbedBy[summit] === undefined ? peaks.push(pixel) - 1 : UNLABELLED,
  );
  for (let summit = 0; summit < summits.length; summit++) {
    let owner = summit;
    while (finalLabels[owner] === UNLABELLED) owner = absorbedBy[owner];
    finalLabels[summit] = finalLabels[owner];
  }
  for (const pixel of pixels) labels[pixel] = finalLabels[labels[pixel]];
  return { peaks, labels };
}

/** Spreads labels outwards by `steps` pixels where `open` allows. Returns all labelled pixels, the given ones first. */
export function spreadLabels(
  labels: Int32Array,
  stride: number,
  pixels: readonly number[],
  steps: number,
  open: (pixel: number) => boolean,
): number[] {
  const offsets = neighbourOffsets(stride);
  const reached = [...pixels];
  for (let step = 0, next = 0; step < steps; step++) {
    for (const end = reached.length; next < end; next++) {
      const pixel = reached[next];
      for (const offset of offsets) {
        if (labels[pixel + offset] !== UNLABELLED || !open(pixel + offset)) continue;
        labels[pixel + offset] = labels[pixel];
        reached.push(pixel + offset);
      }
    }
  }
  return reached;
}
