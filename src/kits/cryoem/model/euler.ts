// RELION's Euler angles. With A = Rz(psi) Ry(tilt) Rz(rot), a map's point p appears at the x and y of A p.
import { DEGREE, type Matrix3, product, turnAbout } from '../../../numerics/rotations.js';

export function fromEuler(rotDeg: number, tiltDeg: number, psiDeg: number): Matrix3 {
  const [rot, tilt, psi] = [-rotDeg * DEGREE, -tiltDeg * DEGREE, -psiDeg * DEGREE];
  return product(turnAbout([0, 0, psi]), product(turnAbout([0, tilt, 0]), turnAbout([0, 0, rot])));
}

export function toEuler(a: Matrix3): [rotDeg: number, tiltDeg: number, psiDeg: number] {
  const sine = Math.hypot(a[6], a[7]);
  const tiltDeg = Math.atan2(sine, a[8]) / DEGREE;
  // Along z, only the sum or difference of the other two counts.
  if (sine < 1e-7) return [0, tiltDeg, Math.atan2(a[1], a[4]) / DEGREE];
  return [Math.atan2(a[7], a[6]) / DEGREE, tiltDeg, Math.atan2(a[5], -a[2]) / DEGREE];
}

/** The mirror in z. A pose A of a map is the pose J A J of its mirror image. */
export const MIRROR: Matrix3 = [1, 0, 0, 0, 1, 0, 0, 0, -1];
