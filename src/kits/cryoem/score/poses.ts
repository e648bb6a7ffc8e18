import { singlePath } from '../../../core/artifact.js';
import type { Context, Products } from '../../../core/component.js';
import { InputError } from '../../../core/errors.js';
import { measured } from '../../../core/metric.js';
import { medianOf } from '../../../numerics/quantiles.js';
import { seededUniform } from '../../../numerics/random.js';
import {
  arcCosineDeg,
  determinant,
  dot,
  IDENTITY,
  type Matrix3,
  plus,
  product,
  randomRotation,
  scaled,
  transposed,
  turnAbout,
  turnOf,
  type Vector,
} from '../../../numerics/rotations.js';
import { readItems, requirePart } from '../formats/items.js';
import type { Item } from '../formats/records.js';
import { MIRROR } from '../model/euler.js';
import type { PoseParameters } from './declarations.js';
import { readDocking } from './docking/record.js';
import { type Pair, pairParticles, writeSpoiled } from './pairing.js';
import { trueOperators } from './true-symmetry.js';

const FRAME_STARTS = 30;
const FRAME_SAMPLE = 500;

/** The turn that takes a found pose, brought into the truth's frame, to the true one; but for a symmetry operator. */
function discrepancy({ found, truth }: Pair, frame: Matrix3): Matrix3 {
  const placed = product(found.rotation ?? IDENTITY, transposed(frame));
  return product(transposed(truth.rotation ?? IDENTITY), determinant(frame) < 0 ? product(MIRROR, placed) : placed);
}

function nearestOperator(turn: Matrix3, operators: readonly Matrix3[]): Matrix3 {
  return operators.reduce((best, each) => (dot(each, turn) > dot(best, turn) ? each : best));
}

function errorsDeg(pairs: readonly Pair[], frame: Matrix3, operators: readonly Matrix3[]): Float64Array {
  return Float64Array.from(pairs, (pair) => {
    const turn = discrepancy(pair, frame);
    return arcCosineDeg((dot(nearestOperator(turn, operators), turn) - 1) / 2);
  });
}

/** Each particle suggests a frame for each hand. The best is then moved to the mean of the better half of the poses. */
function fitFrame(all: readonly Pair[], operators: readonly Matrix3[]): Matrix3 {
  const pairs = all.filter((_, row) => row % Math.ceil(all.length / FRAME_SAMPLE) === 0);
  const medianAt = (frame: Matrix3): number => medianOf(errorsDeg(pairs, frame, operators));
  const starts = pairs
    .slice(0, FRAME_STARTS)
    .flatMap(({ found, truth }) =>
      [IDENTITY, MIRROR].map((hand) =>
        product(transposed(truth.rotation ?? IDENTITY), product(hand, found.rotation ?? IDENTITY)),
      ),
    );
  const medians = starts.map(medianAt);
  let frame = starts[medians.indexOf(Math.min(...medians))] ?? IDENTITY;
  for (let round = 0; round < 5; round++) {
    const errors = errorsDeg(pairs, frame, operators);
    const limit = 2 * medianOf(errors.slice());
    const turns = pairs.filter((_, row) => errors[row] <= limit).map((pair) => discrepancy(pair, frame));
    const sum = turns.reduce<Vector>(
      (total, turn) => plus(total, turnOf(product(transposed(nearestOperator(turn, operators)), turn))),
      [0, 0, 0],
    );
    frame = product(turnAbout(scaled(sum, 1 / (turns.length || 1))), frame);
  }
  return frame;
}

/** The true particles, and those of them that a result has, with the part that it must give. */
export async function readPairs(
  role: string,
  part: 'rotation' | 'class2d',
  parameters: Omit<PoseParameters, 'within_deg'>,
  context: Context,
): Promise<[Item[], Pair[]]> {
  const [found, truth] = [
    await readItems(context.inputs[role], parameters.flip_y),
    await readItems(context.truth.poses),
  ];
  if (!found.some((item) => item[part] !== undefined))
    requirePart(found, part, part === 'rotation' ? 'angles' : 'classes');
  const pairs = await pairParticles(found, truth, parameters, context);
  return [requirePart(truth, 'rotation', 'angles'), pairs.filter((pair) => pair.found[part] !== undefined)];
}

export async function run(parameters: PoseParameters, context: Context): Promise<Products> {
  const { symmetry, within_deg, frame = context.inputs.docking ? 'docked' : 'true' } = parameters;
  if (frame === 'docked' && !context.inputs.docking)
    throw new InputError('the frame "docked" needs cryoem/dock before this scorer');
  const [truth, pairs] = await readPairs('poses', 'rotation', parameters, context);
  const operators = await trueOperators(symmetry, context);
  const frames = {
    docked: () => readDocking(singlePath(context.inputs, 'docking')).matrix,
    true: () => IDENTITY,
    fitted: () => fitFrame(pairs, operators),
  };
  const errors = errorsDeg(pairs, frames[frame](), operators).sort();
  const series = {
    label: 'particles',
    mark: 'line' as const,
    x: [...errors],
    y: Array.from(errors, (_, rank) => (rank + 1) / truth.length),
  };
  return {
    metrics: {
      pose_error_median_deg: measured(medianOf(errors), 'no true particle has a pose'),
      poses_within: measured(errors.filter((error) => error <= within_deg).length / truth.length),
      posed_share: measured(pairs.length / truth.length),
    },
    totals: { poses_within: truth.length, posed_share: truth.length },
    figures: [
      {
        title: 'Pose errors',
        chart: {
          x: { label: 'error (°)' },
          y: { label: 'share within it', range: [0, 1] },
          series: [series],
          rules: [{ x: within_deg }],
        },
      },
    ],
  };
}

/** The paired particles, each named as its partner is, so that a control may leave some out. */
export function asFound(pairs: readonly Pair[]): Item[] {
  return pairs.map(({ found, truth }) => ({ ...found, image: truth.image }));
}

export async function spoil(control: string, parameters: PoseParameters, context: Context): Promise<string> {
  const items = asFound((await readPairs('poses', 'rotation', parameters, context))[1]);
  const uniform = seededUniform(context.seed, 'control');
  return writeSpoiled(
    control === 'random-poses'
      ? items.map((item) => ({ ...item, rotation: randomRotation(uniform) }))
      : items.filter((_, row) => row % 2),
    context,
  );
}
