// Gauss and Newton's method for a rotation and a shift, with a scale for each shell.
import { withScratch } from '../../../../numerics/memory.js';
import { plus, product, scaled, solve, turnAbout } from '../../../../numerics/rotations.js';
import type { Band, Placement } from './band.js';

export interface Fit extends Placement {
  /** The root of the share of the map's weighted power that the truth explains. */
  score: number;
}

const AXES = [
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
];
const LEAST_GAIN = 1e-5;
/** In radians, times the band's end in cycles. A longer step would leave the peak. */
const LONGEST_STEP = 0.7;

/** The map's spectrum, with the shift taken out. */
function unshifted({ points, observed, side }: Band, [x, y, z]: Placement['shiftPx'], count: number): Float64Array {
  const values = new Float64Array(2 * count);
  for (let point = 0; point < count; point++) {
    const angle =
      (2 * Math.PI * (points[4 * point] * x + points[4 * point + 1] * y + points[4 * point + 2] * z)) / side;
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    values[2 * point] = observed[2 * point] * cos - observed[2 * point + 1] * sin;
    values[2 * point + 1] = observed[2 * point] * sin + observed[2 * point + 1] * cos;
  }
  return values;
}

export function compare(
  { shells, weights }: Band,
  map: ArrayLike<number>,
  truth: ArrayLike<number>,
): { score: number; scales: Float64Array } {
  const [products, powers] = [new Float64Array(weights.length), new Float64Array(weights.length)];
  let total = 0;
  for (let at = 0; at < truth.length; at++) {
    const shell = shells[at >> 1];
    products[shell] += map[at] * truth[at];
    powers[shell] += truth[at] * truth[at];
    total += weights[shell] * map[at] * map[at];
  }
  const scales = products.map((sum, shell) => (sum > 0 ? sum / powers[shell] : 0));
  const explained = scales.reduce((sum, scale, shell) => sum + weights[shell] * scale * products[shell], 0);
  return { score: Math.sqrt(explained / total) || 0, scales };
}

/** A turn and then a shift. */
function stepFrom(band: Band, { matrix }: Placement, map: Float64Array, cycles: number): number[] {
  const [{ points, shells, weights, side }, count] = [band, map.length / 2];
  const truth = band.truthAt(matrix, count);
  const { scales } = compare(band, map, truth);
  const nudge = 0.2 / band.radiusAt(cycles);
  const nudged = AXES.map((axis) => band.truthAt(product(turnAbout(scaled(axis, nudge)), matrix), count));
  const [sums, gradient, slopes] = [new Float64Array(36), [0, 0, 0, 0, 0, 0], new Float64Array(6)];
  for (let at = 0; at < 2 * count; at++) {
    const [scale, weight] = [scales[shells[at >> 1]], weights[shells[at >> 1]]];
    // A shift turns the phase, so each part moves with the other.
    const turned = ((at & 1 ? -truth[at - 1] : truth[at + 1]) * scale * 2 * Math.PI) / side;
    for (let axis = 0; axis < 3; axis++) {
      slopes[axis] = (scale * (nudged[axis][at] - truth[at])) / nudge;
      slopes[3 + axis] = turned * points[4 * (at >> 1) + axis];
    }
    for (let row = 0; row < 6; row++) {
      const weighted = weight * slopes[row];
      gradient[row] += weighted * (map[at] - scale * truth[at]);
      for (let column = 0; column <= row; column++) sums[6 * row + column] += weighted * slopes[column];
    }
  }
  const normal = gradient.map((_, row) =>
    gradient.map((_, column) => sums[6 * Math.max(row, column) + Math.min(row, column)]),
  );
  return solve(normal, gradient);
}

export function refine(band: Band, start: Placement, cycles: number, mostSteps: number): Fit {
  const count = band.countAt(cycles);
  const judge = (placement: Placement): Fit & { map: Float64Array } => {
    const map = unshifted(band, placement.shiftPx, count);
    return {
      ...placement,
      map,
      score: withScratch(() => compare(band, map, band.truthAt(placement.matrix, count)).score),
    };
  };
  let best = judge(start);
  for (let steps = 0; steps < mostSteps; steps++) {
    const step = withScratch(() => stepFrom(band, best, best.map, cycles));
    if (!step.every(Number.isFinite)) break;
    const [turn, shift] = [step.slice(0, 3), step.slice(3)];
    const whole = Math.min(1, LONGEST_STEP / cycles / Math.hypot(...turn));
    const along = (share: number): ReturnType<typeof judge> =>
      judge({
        matrix: product(turnAbout(scaled(turn, share)), best.matrix),
        shiftPx: plus(best.shiftPx, shift, share),
      });
    let next = along(whole);
    if (next.score <= best.score) next = along(whole / 3);
    const gain = next.score - best.score;
    if (gain > 0) best = next;
    if (gain < LEAST_GAIN) break;
  }
  return { matrix: best.matrix, shiftPx: best.shiftPx, score: best.score };
}
