// The placement of one map on another, over all rotations, both hands, and shifts of up to a sixth of the box.
import { inverse, placeOf, zeroSpectrum } from '../../../../numerics/fourier.js';
import { cubeOf, type Grid } from '../../../../numerics/grids.js';
import { copyOfFloats, floats, withScratch } from '../../../../numerics/memory.js';
import { meanOf } from '../../../../numerics/quantiles.js';
import {
  angleBetweenDeg,
  apply,
  IDENTITY,
  type Matrix3,
  plus,
  scaled,
  spreadDirections,
  spreadRotation,
  transposed,
  type Vector,
} from '../../../../numerics/rotations.js';
import type { SampledSpectrum } from '../../../../numerics/sampled-spectrum.js';
import { Band, FINEST_CYCLES } from './band.js';
import { recentred } from './locate.js';
import { type Fit, refine } from './refine.js';

/** About 9° apart, which is under the width of a peak at the last of the search's shells. */
const ROTATIONS = 24_000;
const SEARCH_SHELLS_CYCLES = [1.6, 2.4, 3.2, 4, 4.8];
const POINTS_PER_SQUARED_CYCLE = 6;
const CANDIDATES = 32;
const CANDIDATES_APART_DEG = 14;
const SHIFT_CYCLES = 5;
/** For each hand: how many placements go on, to which band, for how many steps. */
const ROUNDS = [
  [5, SHIFT_CYCLES, 5],
  [2, 10, 5],
  [1, FINEST_CYCLES, 8],
];
/** Of the better score. */
const TIE_SHARE = 0.03;

export interface Docking extends Fit {
  /** That of the best placement with the other hand. */
  otherScore: number;
  isTie: boolean;
}

/** Amplitudes less their mean, over their deviation; and that deviation. */
function standardised(spectrum: SampledSpectrum, points: number[][]): [values: number[], deviation: number] {
  const values = spectrum.sample(IDENTITY, copyOfFloats(points.flat()), floats(2 * points.length));
  const amplitudes = points.map((_, point) => Math.hypot(values[2 * point], values[2 * point + 1]));
  const mean = meanOf(amplitudes);
  const deviation = Math.sqrt(meanOf(amplitudes.map((amplitude) => (amplitude - mean) ** 2))) || 1;
  return [amplitudes.map((amplitude) => (amplitude - mean) / deviation), deviation];
}

/** Amplitudes heed neither a shift nor an inversion, so one search serves both hands. */
function likelyRotations(band: Band): Matrix3[] {
  const squeeze = band.radiusAt(SHIFT_CYCLES) / SHIFT_CYCLES;
  const points = copyOfFloats(
    SEARCH_SHELLS_CYCLES.flatMap((cycles) => {
      const directions = spreadDirections(Math.round(POINTS_PER_SQUARED_CYCLE * cycles ** 2), 0);
      const shell = directions.map((direction) => [...scaled(direction, squeeze * cycles), 0]);
      const [[weights], [, deviation]] = [standardised(band.map, shell), standardised(band.truth, shell)];
      return shell.flatMap((point, index) => point.with(3, weights[index] / deviation));
    }),
  );
  const scores = Float64Array.from({ length: ROTATIONS }, (_, index) =>
    band.truth.sumAmplitudes(spreadRotation(index, ROTATIONS), points),
  );
  const kept: Matrix3[] = [];
  for (const index of Uint32Array.from(scores.keys()).sort((a, b) => scores[b] - scores[a])) {
    const rotation = spreadRotation(index, ROTATIONS);
    if (
      kept.every((each) => angleBetweenDeg(each, rotation) > CANDIDATES_APART_DEG) &&
      kept.push(rotation) === CANDIDATES
    )
      break;
  }
  return kept;
}

/** By the peak of the cross-correlation. Its score only ranks the candidates. */
function bestShift(band: Band, matrix: Matrix3, reachPx: number): Fit {
  const [{ points, observed, shells, weights }, count] = [band, band.countAt(SHIFT_CYCLES)];
  const side = 8 * Math.ceil((3.2 * band.radiusAt(SHIFT_CYCLES)) / 8);
  const [truth, cross] = [band.truthAt(matrix, count), zeroSpectrum(cubeOf(side))];
  let power = 0;
  for (let point = 0; point < count; point++) {
    const [at, weight] = [
      placeOf(cross, points[4 * point], points[4 * point + 1], points[4 * point + 2]),
      weights[shells[point]],
    ];
    const [re, im] = [truth[2 * point], truth[2 * point + 1]];
    cross.data[at] = weight * (observed[2 * point] * re + observed[2 * point + 1] * im);
    cross.data[at + 1] = weight * (observed[2 * point + 1] * re - observed[2 * point] * im);
    power += weight * (re * re + im * im);
  }
  const reach = Math.min((side >> 1) - 1, Math.ceil((side * reachPx) / band.side) + 1);
  const width = 2 * reach + 1;
  const { data } = inverse(cross, { size: cubeOf(width), data: floats(width ** 3) });
  let peak = 0;
  for (let at = 1; at < data.length; at++) if (data[at] > data[peak]) peak = at;
  const shiftPx = [1, width, width * width].map(
    (step) => (((Math.floor(peak / step) % width) - reach) * band.side) / side,
  );
  return { matrix, shiftPx, score: data[peak] / Math.sqrt(power) || 0 };
}

/** A truth whose particle is off its origin widens the search by as much. */
export function dock(truth: Grid, map: Grid, diameterPx: number, centrePx: Vector = [0, 0, 0]): Docking {
  const reachPx = truth.size[0] / 6 + Math.hypot(...centrePx);
  return withScratch(() => {
    const band = new Band(recentred(truth, centrePx), map, diameterPx);
    const rotations = likelyRotations(band);
    const byScore = (a: Fit, b: Fit): number => b.score - a.score;
    const [best, other] = [1, -1]
      .map((hand) => {
        let fits = rotations.map((rotation) => withScratch(() => bestShift(band, scaled(rotation, hand), reachPx)));
        for (const [kept, cycles, steps] of ROUNDS)
          fits = fits
            .sort(byScore)
            .slice(0, kept)
            .map((fit) => refine(band, fit, cycles, steps));
        return fits[0];
      })
      .sort(byScore);
    // The second term is what noise alone would do.
    const margin = Math.max(TIE_SHARE * best.score, 3 / Math.sqrt(2 * band.shells.length));
    const shiftPx = plus(best.shiftPx, apply(transposed(best.matrix), centrePx), -1);
    return { ...best, shiftPx, otherScore: other.score, isTie: best.score - other.score < margin };
  });
}
