import { type Box, type Gaussian, invert, type Matrix } from './geometry.js';
import { allocate, type Floats, fillBytes, floats, type Ints, kernels, withScratch } from './memory.js';
import type { Plane } from './plane.js';

/** Weighted samples of a surface, laid out for the kernel. */
export interface Samples {
  /** Rows of `padded` floats: x, y, value, weight, and after a fit (value - model) * weight. */
  rows: Floats;
  padded: number;
  /** The range of x and y, which includes the origin. */
  extent: Box;
}

/** How pixels become samples: offsets from the pixel `origin` go through `matrix`, and values are divided by `unit`. */
export interface Frame {
  origin: number;
  matrix: Matrix;
  unit: number;
}

/** A sample with a spacing stands for that many pixels each way. */
export function gatherSamples(
  values: Plane,
  sigmas: Plane,
  pixels: Ints,
  { origin, matrix: m, unit }: Frame,
  spacings: readonly number[] = [],
): Samples {
  const padded = Math.ceil(pixels.length / 4) * 4;
  const rows = fillBytes(floats(5 * padded + 4), 0);
  const last = 5 * padded;
  kernels.gatherSamples(
    values.data.byteOffset,
    sigmas.data.byteOffset,
    values.stride,
    pixels.byteOffset,
    pixels.length,
    origin,
    m[0],
    m[1],
    m[2],
    m[3],
    unit,
    rows.byteOffset,
    padded,
    rows.byteOffset + 4 * last,
  );
  for (let index = 0; index < spacings.length; index++) rows[3 * padded + index] *= spacings[index];
  return { rows, padded, extent: { x0: rows[last], y0: rows[last + 1], x1: rows[last + 2], y1: rows[last + 3] } };
}

/** The highest residual of the last fit that is above both `least` and `leastShare` of the value there. */
export function highestResidual(
  { rows, padded }: Samples,
  least: number,
  leastShare: number,
): Omit<Gaussian, 'shape'> | undefined {
  const index = kernels.highestResidual(rows.byteOffset, padded, rows.byteOffset + 16 * padded, least, leastShare);
  if (index < 0) return undefined;
  return { amplitude: rows[4 * padded + index] / rows[3 * padded + index], x: rows[index], y: rows[padded + index] };
}

/** The last fit's residual as one Gaussian as wide as the samples, and its mean in sigmas of independent samples. */
export function spreadResidual({ rows, padded }: Samples): Gaussian & { sigmas: number } {
  let [total, residual, x, y, xx, xy, yy] = [0, 0, 0, 0, 0, 0, 0];
  for (let index = 0; index < padded; index++) {
    const weight = rows[3 * padded + index];
    const weightedX = weight * weight * rows[index];
    const weightedY = weight * weight * rows[padded + index];
    total += weight * weight;
    residual += weight * rows[4 * padded + index];
    x += weightedX;
    y += weightedY;
    xx += weightedX * rows[index];
    xy += weightedX * rows[padded + index];
    yy += weightedY * rows[padded + index];
  }
  [x, y] = [x / total, y / total];
  // One more unit of variance keeps samples on a line from giving a shape of no width.
  const shape = { xx: xx / total - x * x + 1, xy: xy / total - x * y, yy: yy / total - y * y + 1 };
  return { amplitude: (2 * residual) / total, x, y, shape, sigmas: residual / Math.sqrt(total) };
}

export interface FitLimits {
  centres: Box;
  leastVariance: number;
  mostVariance: number;
}

export interface Guess extends Gaussian {
  freeShape: boolean;
}

/** The variances are those for independent samples. */
export interface Fitted extends Guess {
  amplitudeVariance: number;
  /** Of x and y together. */
  positionVariance: number;
}

export interface Fit {
  components: Fitted[];
  chiSquared: number;
}

/** The length of a component's record in `kernels/fit.ts`. */
const RECORD = 9;

/** Fits a sum of positive Gaussians by least squares. */
export function fitGaussians(
  samples: Samples,
  guesses: readonly Guess[],
  { centres, leastVariance, mostVariance }: FitLimits,
): Fit {
  return withScratch(() => {
    const count = samples.padded;
    const records = allocate(Float64Array, RECORD * guesses.length + 6);
    let size = 0;
    for (let index = 0; index < guesses.length; index++) {
      const { amplitude, x, y, shape, freeShape } = guesses[index];
      const { xx, xy, yy } = invert(shape);
      records.set([amplitude, x, y, xx, xy, yy, freeShape ? 6 : 3], RECORD * index);
      size += freeShape ? 6 : 3;
    }
    const limits = RECORD * guesses.length;
    records.set([centres.x0, centres.x1, centres.y0, centres.y1, leastVariance, mostVariance], limits);
    const chiSquared = kernels.fitGaussians(
      samples.rows.byteOffset,
      count,
      records.byteOffset,
      guesses.length,
      size,
      records.byteOffset + 8 * limits,
      samples.rows.byteOffset + 16 * count,
      floats(size * count).byteOffset,
      allocate(Float64Array, 2 * size * (size + 1) + limits).byteOffset,
    );
    const components = guesses.map(({ freeShape }, index): Fitted => {
      const first = RECORD * index;
      return {
        amplitude: records[first],
        x: records[first + 1],
        y: records[first + 2],
        shape: invert({ xx: records[first + 3], xy: records[first + 4], yy: records[first + 5] }),
        freeShape,
        amplitudeVariance: records[first + 7],
        positionVariance: records[first + 8],
      };
    });
    return { components, chiSquared };
  });
}
