import { join } from 'node:path';
import { singlePath } from '../../../core/artifact.js';
import type { Context, Products } from '../../../core/component.js';
import { measured } from '../../../core/metric.js';
import { seededUniform } from '../../../numerics/random.js';
import { apply, distance, plus, randomRotation, scaled, type Vector } from '../../../numerics/rotations.js';
import { type Atom, readAtoms, writePdb } from '../formats/atoms.js';
import { centroidOf } from '../model/density.js';
import { rootMeanSquare } from './by-micrograph.js';
import type { AtomParameters } from './declarations.js';
import { readDocking } from './docking/record.js';
import { matchPoints } from './nearest.js';

const MOST_SHIFTS_TRIED = 60;

/** Packages count from the map's first voxel, or from its middle. The particle is near the middle either way. */
function docked(atoms: readonly Atom[], path: string): Vector[] {
  const { matrix, shiftA, originA } = readDocking(path);
  const [centroid, middle] = [centroidOf(atoms), [originA, originA, originA]];
  const origin = distance(centroid, middle) < Math.hypot(...centroid) ? plus(middle, shiftA) : shiftA;
  return atoms.map(({ position }) => apply(matrix, plus(position, origin, -1)));
}

/** Only the shift is fitted: the most central atom is tried on each true one near the middle, and the best is then averaged. */
function slid(atoms: readonly Atom[], truth: readonly Vector[], radiusA: number): Vector[] {
  const centroid = centroidOf(atoms);
  const found = atoms.map(({ position }) => plus(position, centroid, -1));
  const central = (points: readonly Vector[], count: number): Vector[] =>
    points.toSorted((a, b) => Math.hypot(...a) - Math.hypot(...b)).slice(0, count);
  const [anchor] = central(found, 1);
  const settle = (shift: Vector): { points: Vector[]; matched: number } => {
    const pairs = matchPoints(
      found.map((point) => plus(point, shift)),
      truth,
      radiusA,
    );
    const sum = pairs.reduce<Vector>(
      (total, { left, right }) => plus(total, plus(truth[right], found[left], -1)),
      [0, 0, 0],
    );
    return { points: found.map((point) => plus(point, sum, 1 / (pairs.length || 1))), matched: pairs.length };
  };
  const shifts = [[0, 0, 0], ...central(truth, MOST_SHIFTS_TRIED).map((point) => plus(point, anchor, -1))];
  return shifts.map(settle).reduce((best, each) => (each.matched > best.matched ? each : best)).points;
}

export async function run({ radius_a }: AtomParameters, { inputs, truth }: Context): Promise<Products> {
  const [atoms, model] = [await readAtoms(singlePath(inputs, 'atoms')), await readAtoms(singlePath(truth, 'model'))];
  const centroid = centroidOf(model);
  const truePoints = model.map(({ position }) => plus(position, centroid, -1));
  const points = inputs.docking ? docked(atoms, singlePath(inputs, 'docking')) : slid(atoms, truePoints, radius_a);
  const errors = matchPoints(points, truePoints, radius_a).map(({ apart }) => apart);
  return {
    metrics: {
      atoms: atoms.length,
      atom_recall: errors.length / model.length,
      atom_precision: errors.length / atoms.length,
      atom_error_rms_a: measured(rootMeanSquare(errors), 'no atom is a true one'),
    },
    totals: { atom_recall: model.length },
  };
}

export async function spoil(
  control: string,
  { radius_a }: AtomParameters,
  { inputs, folder, seed }: Context,
): Promise<string> {
  const atoms = await readAtoms(singlePath(inputs, 'atoms'));
  const uniform = seededUniform(seed, 'control');
  const spoilers: Record<string, () => Atom[]> = {
    'drop-atoms': () => atoms.filter((_, row) => row % 2),
    'double-atoms': () => [...atoms, ...atoms],
    'jitter-atoms': () =>
      atoms.map((atom) => ({
        ...atom,
        position: plus(atom.position, scaled(randomRotation(uniform).slice(6), 0.85 * radius_a)),
      })),
  };
  return writePdb(join(folder, 'spoiled.pdb'), spoilers[control]());
}
