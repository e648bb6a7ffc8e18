// Vectors and 3 by 3 matrices, row after row.
import type { Uniform } from './random.js';

export type Vector = readonly number[];
export type Matrix3 = readonly number[];

export const IDENTITY: Matrix3 = [1, 0, 0, 0, 1, 0, 0, 0, 1];
export const DEGREE = Math.PI / 180;

export function dot(a: Vector, b: Vector): number {
  let sum = 0;
  for (let index = 0; index < a.length; index++) sum += a[index] * b[index];
  return sum;
}

export function cross([a, b, c]: Vector, [x, y, z]: Vector): Vector {
  return [b * z - c * y, c * x - a * z, a * y - b * x];
}

export function scaled(vector: Vector, factor: number): Vector {
  return vector.map((value) => value * factor);
}

/** a + factor b */
export function plus(a: Vector, b: Vector, factor = 1): Vector {
  return a.map((value, index) => value + factor * b[index]);
}

export function distance(a: Vector, b: Vector): number {
  return Math.hypot(...plus(a, b, -1));
}

export function unit(vector: Vector): Vector {
  return scaled(vector, 1 / Math.hypot(...vector));
}

export function perpendicularTo(axis: Vector): Vector {
  return unit(cross(axis, Math.abs(axis[0]) < 0.8 ? [1, 0, 0] : [0, 1, 0]));
}

export function apply(m: Matrix3, [x, y, z]: Vector): Vector {
  return [m[0] * x + m[1] * y + m[2] * z, m[3] * x + m[4] * y + m[5] * z, m[6] * x + m[7] * y + m[8] * z];
}

export function transposed(m: Matrix3): Matrix3 {
  return [m[0], m[3], m[6], m[1], m[4], m[7], m[2], m[5], m[8]];
}

export function product(a: Matrix3, b: Matrix3): Matrix3 {
  return IDENTITY.map((_, place) => {
    const column = place % 3;
    const row = place - column;
    return a[row] * b[column] + a[row + 1] * b[column + 3] + a[row + 2] * b[column + 6];
  });
}

export function determinant(m: Matrix3): number {
  return dot(m.slice(0, 3), cross(m.slice(3, 6), m.slice(6)));
}

function fromQuaternion(w: number, x: number, y: number, z: number): Matrix3 {
  // biome-ignore format: a matrix
  return [
    1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y),
    2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x),
    2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y),
  ];
}

/** Turns anticlockwise about a vector, by its length in radians. */
export function turnAbout(vector: Vector): Matrix3 {
  const angle = Math.hypot(...vector);
  const [x, y, z] = scaled(vector, angle ? Math.sin(angle / 2) / angle : 0);
  return fromQuaternion(Math.cos(angle / 2), x, y, z);
}

/** The inverse of `turnAbout`, for turns well below 180°. */
export function turnOf(m: Matrix3): Vector {
  const axis = [m[7] - m[5], m[2] - m[6], m[3] - m[1]];
  const twiceSine = Math.hypot(...axis);
  return scaled(axis, twiceSine ? Math.atan2(twiceSine, m[0] + m[4] + m[8] - 1) / twiceSine : 0);
}

export function arcCosineDeg(cosine: number): number {
  return Math.acos(Math.max(-1, Math.min(1, cosine))) / DEGREE;
}

/** The angle of the turn from one rotation to another. */
export function angleBetweenDeg(a: Matrix3, b: Matrix3): number {
  return arcCosineDeg((dot(a, b) - 1) / 2);
}

/** Maps the unit cube evenly onto the rotations. */
function rotationAt(share: number, firstTurn: number, secondTurn: number): Matrix3 {
  const [inner, outer] = [Math.sqrt(share), Math.sqrt(1 - share)];
  const [alpha, beta] = [2 * Math.PI * firstTurn, 2 * Math.PI * secondTurn];
  return fromQuaternion(
    inner * Math.sin(alpha),
    inner * Math.cos(alpha),
    outer * Math.sin(beta),
    outer * Math.cos(beta),
  );
}

export function randomRotation(uniform: Uniform): Matrix3 {
  return rotationAt(uniform(0, 1), uniform(0, 1), uniform(0, 1));
}

/** The root of x⁴ = x + 4. */
const SPIRAL_RATIO = 1.533751168755204;

/** One of `count` evenly spread rotations, on Alexa's super-Fibonacci spiral. */
export function spreadRotation(index: number, count: number): Matrix3 {
  return rotationAt((index + 0.5) / count, (index + 0.5) * Math.SQRT1_2, (index + 0.5) / SPIRAL_RATIO);
}

/** Evenly spread unit vectors, on Fibonacci's spiral down from z = 1 to `leastZ`. */
export function spreadDirections(count: number, leastZ = -1): Vector[] {
  return Array.from({ length: count }, (_, index) => {
    const z = 1 - ((1 - leastZ) * (index + 0.5)) / count;
    const [radius, azimuth] = [Math.sqrt(1 - z * z), index * Math.PI * (3 - Math.sqrt(5))];
    return [radius * Math.cos(azimuth), radius * Math.sin(azimuth), z];
  });
}

/** Solves a small symmetric, positive system by elimination. It spoils its arguments. */
export function solve(matrix: number[][], values: number[]): number[] {
  for (const [pivot, pivotRow] of matrix.entries())
    for (const [index, row] of matrix.entries()) {
      const factor = index === pivot ? 0 : row[pivot] / pivotRow[pivot];
      for (const column of row.keys()) row[column] -= factor * pivotRow[column];
      values[index] -= factor * values[pivot];
    }
  return values.map((value, index) => value / matrix[index][index]);
}
