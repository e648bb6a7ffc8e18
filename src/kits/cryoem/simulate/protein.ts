// A protein-like model: right-handed helices, packed end to end into unequal domains that follow a right-handed screw.
import { seededUniform, type Uniform } from '../../../numerics/random.js';
import {
  apply,
  DEGREE,
  distance,
  type Matrix3,
  plus,
  randomRotation,
  scaled,
  unit,
  type Vector,
} from '../../../numerics/rotations.js';
import type { Atom } from '../formats/atoms.js';
import { centroidOf, diameterOfA } from '../model/density.js';
import { operatorsOf, standardGenerators } from '../model/symmetry.js';

const [RISE_A, TWIST_DEG] = [1.5, 100];
/** An alpha helix's N, C-alpha, C, O and C-beta, then a side chain: element, radius, phase in degrees, and height. */
const RESIDUE: [string, number, number, number][] = [
  ['N', 1.55, -27, -0.9],
  ['C', 2.28, 0, 0],
  ['C', 1.68, 27, 1.1],
  ['O', 1.95, 21, 2.3],
  ['C', 3.3, -18, -0.8],
  ['C', 4.4, -5, -1.5],
  ['C', 5.3, -14, -2.4],
];
const HELIX_GAP_A = 9;
const TRIES = 60;
const DOMAIN_SHARES = [0.4, 0.28, 0.2, 0.12];
/** In radii of a domain. */
const DOMAIN_PLACES = [
  [0, 0, 0],
  [1.7, 0, 0],
  [1.7, 1.5, 0],
  [1.7, 1.5, 1.3],
];
const VOLUME_PER_RESIDUE_A3 = 170;
const B_FACTOR_A2 = 30;
/** From the centre to a subunit, off every group's axes. */
const GENERAL_DIRECTION = unit([0.9, 0.33, 0.25]);

interface Helix {
  start: Vector;
  frame: Matrix3;
  /** Points on its axis, one for each residue. */
  axis: Vector[];
}

function nextHelix(after: Vector, centre: Vector, taken: readonly Vector[], uniform: Uniform): Helix {
  const length = Math.floor(uniform(8, 20));
  const tries = Array.from({ length: TRIES }, () => {
    const [start, frame] = [plus(after, randomRotation(uniform).slice(6), HELIX_GAP_A + 1), randomRotation(uniform)];
    const axis = Array.from({ length }, (_, residue) => plus(start, apply(frame, [0, 0, residue * RISE_A])));
    const probes = axis.filter((_, residue) => residue % 3 === 0);
    const crowding = probes.reduce(
      (sum, point) => sum + taken.reduce((each, other) => each + Math.max(0, HELIX_GAP_A - distance(point, other)), 0),
      0,
    );
    return {
      start,
      frame,
      axis,
      cost: 5 * crowding + distance(axis[length >> 1], centre) + distance(axis[length - 1], centre),
    };
  });
  return tries.reduce((best, each) => (each.cost < best.cost ? each : best));
}

function subunit(residues: number, uniform: Uniform): Atom[] {
  const radiusA = Math.cbrt((DOMAIN_SHARES[0] * residues * VOLUME_PER_RESIDUE_A3 * 3) / (4 * Math.PI));
  const [atoms, taken]: [Atom[], Vector[]] = [[], []];
  let [end, made, wanted]: [Vector, number, number] = [[0, 0, 0], 0, 0];
  for (const [domain, share] of DOMAIN_SHARES.entries())
    for (wanted += share * residues; made < wanted; ) {
      const near = taken.filter((point) => distance(point, end) < 50);
      const { start, frame, axis } = nextHelix(end, scaled(DOMAIN_PLACES[domain], radiusA), near, uniform);
      for (const residue of axis.keys())
        for (const [element, radius, phaseDeg, height] of RESIDUE) {
          const angle = (residue * TWIST_DEG + phaseDeg) * DEGREE;
          const local = [radius * Math.cos(angle), radius * Math.sin(angle), residue * RISE_A + height];
          atoms.push({ element, position: plus(start, apply(frame, local)), occupancy: 1, bFactorA2: B_FACTOR_A2 });
        }
      taken.push(...axis.filter((_, residue) => residue % 2 === 0));
      [end, made] = [axis[axis.length - 1], made + axis.length];
    }
  return atoms;
}

export function generateProtein(residues: number, group: string, seed: number): Atom[] {
  const atoms = subunit(residues, seededUniform(seed, 'protein'));
  const operators = operatorsOf(standardGenerators(group));
  const nearest = Math.min(
    ...operators.slice(1).map((operator) => distance(apply(operator, GENERAL_DIRECTION), GENERAL_DIRECTION)),
  );
  // Far enough out that the subunits just touch.
  const offset = plus(
    scaled(GENERAL_DIRECTION, (0.55 * diameterOfA(atoms)) / Math.max(nearest, 2 / Math.sqrt(operators.length))),
    centroidOf(atoms),
    -1,
  );
  return operators.flatMap((operator) =>
    atoms.map((atom) => ({ ...atom, position: apply(operator, plus(atom.position, offset)) })),
  );
}
