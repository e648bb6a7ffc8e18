// Where a map's symmetry axes lie. They are taken to pass through its origin.
import { InputError } from '../../../../core/errors.js';
import type { Grid } from '../../../../numerics/grids.js';
import { withScratch } from '../../../../numerics/memory.js';
import {
  apply,
  cross,
  DEGREE,
  dot,
  perpendicularTo,
  plus,
  scaled,
  spreadDirections,
  turnAbout,
  unit,
  type Vector,
} from '../../../../numerics/rotations.js';
import { type Generators, standardGenerators, turnOfOrder } from '../../model/symmetry.js';
import { Band } from './band.js';
import { compare } from './refine.js';

const [SEARCH_CYCLES, FINE_CYCLES] = [4, 10];
const DIRECTIONS = 1500;
const LEAST_SCORE = 0.8;
/** The usual axis is kept unless another scores this much better. */
const PREFERENCE = 0.01;
const FINEST_STEP = 0.01 * DEGREE;

/** The best of the starts, moved by ever smaller steps for as long as that helps. */
function climb(
  starts: Vector[],
  moves: (axis: Vector, step: number) => Vector[],
  scoreOf: (axis: Vector, cycles: number) => number,
): [Vector, number] {
  const bestOf = (axes: Vector[], cycles: number): [Vector, number] =>
    axes
      .map((axis): [Vector, number] => [axis, scoreOf(axis, cycles)])
      .reduce((best, each) => (each[1] > best[1] ? each : best));
  let best = bestOf([bestOf(starts, SEARCH_CYCLES)[0]], FINE_CYCLES);
  for (let step = 2 * DEGREE; step > FINEST_STEP; ) {
    const moved = bestOf(moves(best[0], step), FINE_CYCLES);
    if (moved[1] > best[1]) best = moved;
    else step /= 2;
  }
  return best;
}

export function findGenerators(map: Grid, diameterPx: number, group: string, name: string): Generators {
  const standard = standardGenerators(group);
  return withScratch(() => {
    const band = new Band(map, map, diameterPx);
    const counts = new Map([SEARCH_CYCLES, FINE_CYCLES].map((cycles) => [cycles, band.countAt(cycles)]));
    const findAxis = (
      order: number,
      usual: Vector | undefined,
      starts: Vector[],
      moves: Parameters<typeof climb>[1],
    ): Vector => {
      const scoreOf = (axis: Vector, cycles: number): number =>
        withScratch(
          () => compare(band, band.observed, band.truthAt(turnOfOrder(axis, order), counts.get(cycles) ?? 0)).score,
        );
      const [axis, score] = climb(starts, moves, scoreOf);
      // A symmetry that is not there would excuse wrong poses.
      if (score < LEAST_SCORE)
        throw new InputError(
          `${name}: it does not have the symmetry ${group}; its best ${order}-fold axis scores ${score.toFixed(2)}`,
        );
      return usual && scoreOf(usual, FINE_CYCLES) > score - PREFERENCE ? usual : axis;
    };
    const main =
      standard.order === 1
        ? standard.main
        : findAxis(standard.order, standard.main, spreadDirections(DIRECTIONS, 0), (axis, step) => {
            const across = perpendicularTo(axis);
            return [across, cross(axis, across)].flatMap((side) =>
              [step, -step].map((length) => unit(plus(axis, side, length))),
            );
          });
    if (!standard.twofold) return { ...standard, main };
    const cosine = dot(standard.main, standard.twofold);
    const first = plus(scaled(main, cosine), perpendicularTo(main), Math.sqrt(1 - cosine * cosine));
    const around = (axis: Vector, angle: number): Vector => apply(turnAbout(scaled(main, angle)), axis);
    const starts = Array.from({ length: 180 }, (_, index) => around(first, 2 * index * DEGREE));
    const usual = main === standard.main ? standard.twofold : undefined;
    return {
      ...standard,
      main,
      twofold: findAxis(2, usual, starts, (axis, step) => [around(axis, step), around(axis, -step)]),
    };
  });
}
