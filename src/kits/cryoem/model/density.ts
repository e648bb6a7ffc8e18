// A model's scattering potential on a grid.
import { InputError } from '../../../core/errors.js';
import { addBlobs, BLOB_FLOATS, cubeOf, type Grid, zeroGrid } from '../../../numerics/grids.js';
import { floats, withScratch } from '../../../numerics/memory.js';
import { distance, type Vector } from '../../../numerics/rotations.js';
import type { Atom } from '../formats/atoms.js';
import { FORM_FACTORS } from './form-factors.js';

/** In px². Against aliasing, it leaves 0.94 of the amplitude at half the Nyquist frequency, and 0.15 there. */
const BLUR_PX2 = 1.21;
const REACH_SIGMAS = 4.3;
/** Between an atom's centre and the box's face. */
const MARGIN_A = 2;
const B_PER_VARIANCE = 8 * Math.PI ** 2;
/** Deuterium, and atoms of unknown kind. */
const STAND_INS: Record<string, string> = { D: 'H', X: 'C' };

export function centroidOf(atoms: readonly Atom[]): Vector {
  return [0, 1, 2].map((axis) => atoms.reduce((sum, { position }) => sum + position[axis], 0) / atoms.length);
}

/** That of the sphere about the centroid that holds all atoms. */
export function diameterOfA(atoms: readonly Atom[]): number {
  const centre = centroidOf(atoms);
  return 2 * atoms.reduce((most, { position }) => Math.max(most, distance(position, centre)), 0);
}

/** The centroid of the atoms is at the origin, voxel floor(side / 2). The sum over the box is that of f(0) over the voxel's volume. */
export function densityOf(atoms: readonly Atom[], side: number, pixelA: number, addedBA2 = 0): Grid {
  const centre = centroidOf(atoms);
  const blurB = B_PER_VARIANCE * BLUR_PX2 * pixelA ** 2;
  const map = zeroGrid(cubeOf(side));
  withScratch(() => {
    const blobs = floats(BLOB_FLOATS * atoms.length);
    let reachA = 0;
    for (let index = 0; index < atoms.length; index++) {
      const { element, position, occupancy, bFactorA2 } = atoms[index];
      const factors = FORM_FACTORS[STAND_INS[element] ?? element];
      if (!factors) throw new InputError(`the model has the element "${element}", whose form factor is not known here`);
      const at = BLOB_FLOATS * index;
      const ownB = Math.max(0, bFactorA2) + addedBA2 + blurB;
      for (let axis = 0; axis < 3; axis++) {
        reachA = Math.max(reachA, Math.abs(position[axis] - centre[axis]));
        blobs[at + axis] = (position[axis] - centre[axis]) / pixelA + (side >> 1);
      }
      blobs[at + 3] = (REACH_SIGMAS * Math.sqrt((factors[9] + ownB) / B_PER_VARIANCE)) / pixelA;
      for (let term = 0; term < 5; term++) {
        const narrowness = (4 * Math.PI) / (factors[5 + term] + ownB);
        blobs[at + 4 + 2 * term] = occupancy * factors[term] * narrowness * Math.sqrt(narrowness);
        blobs[at + 5 + 2 * term] = 2 * Math.PI * narrowness * pixelA * pixelA;
      }
    }
    const neededSide = 2 * Math.ceil((reachA + MARGIN_A) / pixelA);
    if (neededSide > side)
      throw new InputError(
        `a box of ${side} at ${pixelA} Å is too small for the model, which needs ${neededSide}; check the pixel size`,
      );
    addBlobs(map, blobs, BLUR_PX2);
  });
  return map;
}
