// Convolution with a Gaussian, as three passes: along rows, along columns and along one diagonal.
import type { Box, Covariance } from './geometry.js';
import { addFiltered, createPlane, cropPlane, type Plane, type Tap } from './plane.js';

const REACH_SIGMAS = 4;
/** In square pixels. Less than this changes nothing. */
const LEAST_VARIANCE = 1e-4;

/** What a shape lacks, along both axes, for three such passes to make it. */
export function blurShortfall({ xx, xy, yy }: Covariance): number {
  return Math.max(0, Math.abs(xy) - Math.min(xx, yy));
}

function passesOf({ xx, xy, yy }: Covariance): { dx: number; dy: number; variance: number }[] {
  return [
    { dx: 1, dy: 0, variance: xx - Math.abs(xy) },
    { dx: 0, dy: 1, variance: yy - Math.abs(xy) },
    { dx: 1, dy: Math.sign(xy), variance: Math.abs(xy) },
  ].filter(({ variance }) => variance > LEAST_VARIANCE);
}

function reachOf(variance: number): number {
  return Math.ceil(REACH_SIGMAS * Math.sqrt(variance));
}

export function blurReachPx(shape: Covariance): number {
  const passes = passesOf(shape);
  const along = (axis: 'dx' | 'dy'): number =>
    passes.reduce((sum, pass) => sum + Math.abs(pass[axis]) * reachOf(pass.variance), 0);
  return Math.max(along('dx'), along('dy'));
}

/** Sampled near its own width, a Gaussian has less variance than it should, so the width is found by bisection. */
function weightsOf(variance: number): number[] {
  const reach = reachOf(variance);
  const offsets = Array.from({ length: 2 * reach + 1 }, (_, index) => index - reach);
  let weights: number[] = [];
  for (let low = 0, high = variance + 1; high - low > 1e-7 * high; ) {
    const middle = (low + high) / 2;
    const heights = offsets.map((offset) => Math.exp(-(offset ** 2) / (2 * middle)));
    const total = heights.reduce((sum, height) => sum + height);
    weights = heights.map((height) => height / total);
    if (weights.reduce((sum, weight, index) => sum + weight * offsets[index] ** 2, 0) < variance) low = middle;
    else high = middle;
  }
  return weights;
}

/** Keeps the sum. The source must reach `blurReachPx` beyond the box. */
export function blurPlane(source: Plane, shape: Covariance, box: Box): Plane {
  const blurred = passesOf(shape).reduce((plane, { dx, dy, variance }) => {
    const reach = reachOf(variance);
    const taps = weightsOf(variance).map(
      (weight, index): Tap => ({ dx: dx * (index - reach), dy: dy * (index - reach), weight }),
    );
    return addFiltered(createPlane(source.box, 0), plane, taps);
  }, source);
  return cropPlane(blurred, box);
}
