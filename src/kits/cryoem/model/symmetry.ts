// Point groups, each made by a main axis and perhaps a two-fold one.
import {
  angleBetweenDeg,
  DEGREE,
  IDENTITY,
  type Matrix3,
  product,
  scaled,
  turnAbout,
  unit,
  type Vector,
} from '../../../numerics/rotations.js';

export interface Generators {
  order: number;
  main: Vector;
  twofold?: Vector;
}

const GOLDEN = (1 + Math.sqrt(5)) / 2;
const Z = [0, 0, 1];

/** In RELION's orientations. Its I is I2. */
export function standardGenerators(group: string): Generators {
  const order = Number(group.slice(1));
  if (group === 'T') return { order: 3, main: Z, twofold: unit([0, Math.SQRT2, 1]) };
  if (group === 'O') return { order: 4, main: Z, twofold: unit([1, 0, 1]) };
  if (group === 'I') return { order: 5, main: unit([1, 0, GOLDEN]), twofold: Z };
  return { order, main: Z, twofold: group[0] === 'D' ? [1, 0, 0] : undefined };
}

export function turnOfOrder(axis: Vector, order: number): Matrix3 {
  return turnAbout(scaled(axis, (360 * DEGREE) / order));
}

export function operatorsOf({ order, main, twofold }: Generators): Matrix3[] {
  const generators = [turnOfOrder(main, order), ...(twofold ? [turnOfOrder(twofold, 2)] : [])];
  const operators = [IDENTITY];
  for (const known of operators)
    for (const made of generators.map((generator) => product(known, generator)))
      if (operators.every((each) => angleBetweenDeg(each, made) > 0.1)) operators.push(made);
  return operators;
}
