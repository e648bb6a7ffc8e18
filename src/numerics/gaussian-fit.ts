import { type Box, type Gaussian, invert } from './geometry.js';
import { allocate, type Floats, floats, kernels, withScratch } from './memory.js';

/** Weighted samples of a surface, laid out for the kernel. */
export class Samples {
  readonly x: Floats;
  readonly y: Floats;
  readonly value: Floats;
  /** One over the sample's standard deviation. */
  readonly weight: Floats;
  /** After a fit, (value - model) * weight. */
  readonly residual: Floats;

  constructor(count: number) {
    const padded = Math.ceil(count / 4) * 4;
    const rows = floats(5 * padded).fill(0);
    const row = (index: number): Floats => rows.subarray(index * padded, (index + 1) * padded);
    this.x = row(0);
    this.y = row(1);
    this.value = row(2);
    this.weight = row(3);
    this.residual = row(4);
  }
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
    const count = samples.x.length;
    const records = allocate(Float64Array, RECORD * guesses.length + 6);
    let size = 0;
    for (const [index, { amplitude, x, y, shape, freeShape }] of guesses.entries()) {
      const { xx, xy, yy } = invert(shape);
      records.set([amplitude, x, y, xx, xy, yy, freeShape ? 6 : 3], RECORD * index);
      size += freeShape ? 6 : 3;
    }
    const limits = RECORD * guesses.length;
    records.set([centres.x0, centres.x1, centres.y0, centres.y1, leastVariance, mostVariance], limits);
    const chiSquared = kernels.fitGaussians(
      samples.x.byteOffset,
      count,
      records.byteOffset,
      guesses.length,
      size,
      records.byteOffset + 8 * limits,
      samples.residual.byteOffset,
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
