/** The pixels [x0, x1) by [y0, y1). */
export interface Box {
  x0: number;
  y0: number;
  x1: number;
  y1: number;
}

export function boxArea({ x0, y0, x1, y1 }: Box): number {
  return (x1 - x0) * (y1 - y0);
}

export function growBox({ x0, y0, x1, y1 }: Box, margin: number): Box {
  return { x0: x0 - margin, y0: y0 - margin, x1: x1 + margin, y1: y1 + margin };
}

/** Has no width or no height when the two do not meet. */
export function intersectBoxes(a: Box, b: Box): Box {
  const x0 = Math.max(a.x0, b.x0);
  const y0 = Math.max(a.y0, b.y0);
  return { x0, y0, x1: Math.max(x0, Math.min(a.x1, b.x1)), y1: Math.max(y0, Math.min(a.y1, b.y1)) };
}

export function boxesMeet(a: Box, b: Box): boolean {
  return a.x0 < b.x1 && b.x0 < a.x1 && a.y0 < b.y1 && b.y0 < a.y1;
}

export function encloseBoxes(a: Box, b: Box): Box {
  return { x0: Math.min(a.x0, b.x0), y0: Math.min(a.y0, b.y0), x1: Math.max(a.x1, b.x1), y1: Math.max(a.y1, b.y1) };
}

/** Covers a box with tiles, row by row. */
export function tileBox(box: Box, tileWidth: number, tileHeight: number): Box[] {
  const tiles: Box[] = [];
  for (let y0 = box.y0; y0 < box.y1; y0 += tileHeight) {
    for (let x0 = box.x0; x0 < box.x1; x0 += tileWidth) {
      tiles.push({ x0, y0, x1: Math.min(x0 + tileWidth, box.x1), y1: Math.min(y0 + tileHeight, box.y1) });
    }
  }
  return tiles;
}

/** The linear map (x, y) to (m[0] x + m[1] y, m[2] x + m[3] y). */
export type Matrix = readonly [number, number, number, number];

export function applyMatrix(m: Matrix, x: number, y: number): [number, number] {
  return [m[0] * x + m[1] * y, m[2] * x + m[3] * y];
}

export function matrixDeterminant(m: Matrix): number {
  return m[0] * m[3] - m[1] * m[2];
}

export function invertMatrix(m: Matrix): Matrix {
  const scale = 1 / matrixDeterminant(m);
  return [scale * m[3], -scale * m[1], -scale * m[2], scale * m[0]];
}

/** A symmetric 2 by 2 matrix: the shape of a Gaussian. */
export interface Covariance {
  xx: number;
  xy: number;
  yy: number;
}

/** The same shape by its principal axes. The angle runs from x towards y. */
export interface Axes {
  majorVariance: number;
  minorVariance: number;
  angleRad: number;
}

export function determinant({ xx, xy, yy }: Covariance): number {
  return xx * yy - xy * xy;
}

export function invert(shape: Covariance): Covariance {
  const scale = 1 / determinant(shape);
  return { xx: scale * shape.yy, xy: -scale * shape.xy, yy: scale * shape.xx };
}

/** x' S x. For a unit vector, the variance along it. */
export function quadraticForm({ xx, xy, yy }: Covariance, x: number, y: number): number {
  return xx * x * x + 2 * xy * x * y + yy * y * y;
}

/** The shape after a linear map. */
export function transform(shape: Covariance, m: Matrix): Covariance {
  const xy = m[0] * m[2] * shape.xx + (m[0] * m[3] + m[1] * m[2]) * shape.xy + m[1] * m[3] * shape.yy;
  return { xx: quadraticForm(shape, m[0], m[1]), xy, yy: quadraticForm(shape, m[2], m[3]) };
}

export function toAxes({ xx, xy, yy }: Covariance): Axes {
  const middle = (xx + yy) / 2;
  const spread = Math.sqrt(((xx - yy) / 2) ** 2 + xy * xy);
  return { majorVariance: middle + spread, minorVariance: middle - spread, angleRad: Math.atan2(2 * xy, xx - yy) / 2 };
}

export function fromAxes({ majorVariance, minorVariance, angleRad }: Axes): Covariance {
  const [cos, sin] = [Math.cos(angleRad), Math.sin(angleRad)];
  return transform({ xx: majorVariance, xy: 0, yy: minorVariance }, [cos, -sin, sin, cos]);
}

/** A map under which the shape becomes the unit circle. */
export function whitening({ xx, xy, yy }: Covariance): Matrix {
  const root = Math.sqrt(xx);
  return invertMatrix([root, 0, xy / root, Math.sqrt(yy - (xy * xy) / xx)]);
}

export interface Gaussian {
  amplitude: number;
  x: number;
  y: number;
  shape: Covariance;
}

/** The pixels within `sigmas` of a Gaussian's centre, along each axis. */
export function gaussianBox({ x, y, shape }: Gaussian, sigmas: number): Box {
  const [reachX, reachY] = [sigmas * Math.sqrt(shape.xx), sigmas * Math.sqrt(shape.yy)];
  return {
    x0: Math.ceil(x - reachX),
    y0: Math.ceil(y - reachY),
    x1: Math.floor(x + reachX) + 1,
    y1: Math.floor(y + reachY) + 1,
  };
}

/** The squared distance of a point from a Gaussian's centre, in its own standard deviations. */
export function squaredSigmas({ x, y, shape }: Gaussian, atX: number, atY: number): number {
  return quadraticForm(invert(shape), atX - x, atY - y);
}

/** first + factor * second. Convolving two Gaussians adds their shapes. */
export function addShapes(first: Covariance, second: Covariance, factor = 1): Covariance {
  return { xx: first.xx + factor * second.xx, xy: first.xy + factor * second.xy, yy: first.yy + factor * second.yy };
}

export function scaleShape({ xx, xy, yy }: Covariance, factor: number): Covariance {
  return { xx: factor * xx, xy: factor * xy, yy: factor * yy };
}

/** A Gaussian as seen on a lattice that takes the middle pixel of every `step` by `step`. */
export function onLattice({ amplitude, x, y, shape }: Gaussian, step: number): Gaussian {
  return { amplitude, x: (x - (step >> 1)) / step, y: (y - (step >> 1)) / step, shape: scaleShape(shape, step ** -2) };
}

export function offLattice({ amplitude, x, y, shape }: Gaussian, step: number): Gaussian {
  return { amplitude, x: x * step + (step >> 1), y: y * step + (step >> 1), shape: scaleShape(shape, step ** 2) };
}

/** The sum of Gaussians at a point. */
export function heightAt(gaussians: readonly Gaussian[], x: number, y: number): number {
  return gaussians.reduce((sum, each) => sum + each.amplitude * Math.exp(-squaredSigmas(each, x, y) / 2), 0);
}
