import { type Box, boxArea, type Gaussian, gaussianBox, intersectBoxes, invert } from './geometry.js';
import { type Floats, floats, kernels } from './memory.js';

/** The pixels of a box of some larger image. Rows are padded to a multiple of 4 floats. */
export interface Plane {
  box: Box;
  width: number;
  height: number;
  stride: number;
  data: Floats;
}

/** Its content is arbitrary unless `fill` is given. */
export function createPlane(box: Box, fill?: number): Plane {
  const width = box.x1 - box.x0;
  const height = box.y1 - box.y0;
  const stride = Math.ceil(width / 4) * 4;
  const data = floats(stride * height);
  if (fill !== undefined) kernels.fillFloats(data.byteOffset, data.length, fill);
  return { box, width, height, stride, data };
}

export function indexOf({ box, stride }: Plane, x: number, y: number): number {
  return (y - box.y0) * stride + (x - box.x0);
}

export function columnOf({ box, stride }: Plane, index: number): number {
  return box.x0 + (index % stride);
}

export function rowOf({ box, stride }: Plane, index: number): number {
  return box.y0 + Math.floor(index / stride);
}

export function nearestValue(plane: Plane, x: number, y: number): number {
  const { x0, y0, x1, y1 } = plane.box;
  return plane.data[
    indexOf(plane, Math.min(Math.max(Math.round(x), x0), x1 - 1), Math.min(Math.max(Math.round(y), y0), y1 - 1))
  ];
}

export function addressOf(plane: Plane, x: number, y: number): number {
  return plane.data.byteOffset + 4 * indexOf(plane, x, y);
}

/** Between addresses. May write 3 floats past the end. */
export function copyFloats(source: number, target: number, count: number): void {
  kernels.copyRows(source, count, target, count, 1);
}

/** A copy of a box that lies within the plane. */
export function cropPlane(source: Plane, box: Box): Plane {
  const target = createPlane(box);
  const { data, stride, height } = target;
  kernels.copyRows(addressOf(source, box.x0, box.y0), source.stride, data.byteOffset, stride, height);
  return target;
}

/** A copy with gaps of up to `longestPx` blanks bridged. Within that reach of its border, some are not. */
export function bridgeGaps(source: Plane, longestPx: number): Plane {
  const bridged = cropPlane(source, source.box);
  const { data, width, height, stride } = source;
  kernels.bridgeGaps(data.byteOffset, bridged.data.byteOffset, width, height, stride, longestPx);
  return bridged;
}

/** Here and below, the planes must have the same box. */
export function addScaledPlane(target: Plane, { data }: Plane, factor: number): Plane {
  kernels.addScaled(target.data.byteOffset, data.byteOffset, data.length, factor);
  return target;
}

export function subtractPlane(target: Plane, source: Plane): Plane {
  return addScaledPlane(target, source, -1);
}

/** Sets the target to NaN wherever the other plane is. */
export function blankLike(target: Plane, source: Plane): Plane {
  return addScaledPlane(target, source, 0);
}

/** Adds the weighted source to `sums`, and the weight to `totals`, wherever the source is not NaN. */
export function addWhereValid(sums: Plane, totals: Plane, { data }: Plane, weight: number): void {
  kernels.addWhereValid(sums.data.byteOffset, totals.data.byteOffset, data.byteOffset, data.length, weight);
}

/** NaN where the divisor is not positive. */
export function dividePlane(target: Plane, { data }: Plane): Plane {
  kernels.dividePlane(target.data.byteOffset, data.byteOffset, data.length);
  return target;
}

/** Turns the image into deviations from `centres` in units of `widths`. NaN where a width is not positive. */
export function standardise(image: Plane, centres: Plane, widths: Plane): Plane {
  kernels.standardise(image.data.byteOffset, centres.data.byteOffset, widths.data.byteOffset, image.data.length);
  return image;
}

/** Raises each pixel of `highest` to `values` over `widths`. */
export function raiseToRatio(highest: Plane, values: Plane, widths: Plane): void {
  kernels.raiseToRatio(highest.data.byteOffset, values.data.byteOffset, widths.data.byteOffset, highest.data.length);
}

/** The sum of the products of two planes, over the pixels where a third is not NaN. */
export function sumProducts(first: Plane, second: Plane, { data, stride, width, height }: Plane): number {
  return kernels.sumProducts(first.data.byteOffset, second.data.byteOffset, data.byteOffset, stride, width, height);
}

/** Raises the pixels of a box to `least`. NaN stays. */
export function raiseBox(plane: Plane, box: Box, least: number): void {
  const { x0, y0, x1, y1 } = intersectBoxes(plane.box, box);
  for (let y = y0; x1 > x0 && y < y1; y++) kernels.raiseTo(addressOf(plane, x0, y), x1 - x0, least);
}

/** A part of the plane that shares its pixels, for functions that go row by row. */
export function viewPlane(plane: Plane, box: Box): Plane {
  const data = plane.data.subarray(indexOf(plane, box.x0, box.y0));
  return { box, width: box.x1 - box.x0, height: box.y1 - box.y0, stride: plane.stride, data };
}

export function fillBox(plane: Plane, box: Box, value: number): void {
  const { x0, y0, x1, y1 } = intersectBoxes(plane.box, box);
  for (let y = y0; x1 > x0 && y < y1; y++) plane.data.fill(value, indexOf(plane, x0, y), indexOf(plane, x1, y));
}

export function fillOutside(plane: Plane, { x0, y0, x1, y1 }: Box, value: number): void {
  const { box } = plane;
  for (const side of [
    { ...box, y1: y0 },
    { ...box, y0: y1 },
    { ...box, x1: x0 },
    { ...box, x0: x1 },
  ])
    fillBox(plane, side, value);
}

/** One term of a filter: the weight of the pixel at an offset. */
export interface Tap {
  dx: number;
  dy: number;
  weight: number;
}

/** Adds the filtered source to the target. The source counts as 0 outside its box. */
export function addFiltered(target: Plane, source: Plane, taps: readonly Tap[]): Plane {
  const { box } = source;
  for (let y = target.box.y0; y < target.box.y1; y++) {
    for (const { dx, dy, weight } of taps) {
      const x0 = Math.max(target.box.x0, box.x0 - dx);
      const x1 = Math.min(target.box.x1, box.x1 - dx);
      if (x1 <= x0 || y + dy < box.y0 || y + dy >= box.y1) continue;
      kernels.addScaled(addressOf(target, x0, y), addressOf(source, x0 + dx, y + dy), x1 - x0, weight);
    }
  }
  return target;
}

/** Here a Gaussian has fallen to 2e-8 of its peak, below the precision of its own centre pixel. */
export const GAUSSIAN_REACH_SIGMAS = 6;

export function addGaussian(plane: Plane, gaussian: Gaussian): void {
  const reach = intersectBoxes(plane.box, gaussianBox(gaussian, GAUSSIAN_REACH_SIGMAS));
  if (boxArea(reach) === 0) return;
  const { x0, y0 } = plane.box;
  const { xx, xy, yy } = invert(gaussian.shape);
  const { amplitude, x, y } = gaussian;
  kernels.addGaussian(
    plane.data.byteOffset,
    plane.stride,
    reach.x0 - x0,
    reach.x1 - x0,
    reach.y0 - y0,
    reach.y1 - y0,
    amplitude,
    x - x0,
    y - y0,
    xx,
    xy,
    yy,
    GAUSSIAN_REACH_SIGMAS ** 2,
  );
}

export function addGaussians(plane: Plane, gaussians: readonly Gaussian[], factor = 1): Plane {
  for (const { amplitude, x, y, shape } of gaussians)
    addGaussian(plane, { amplitude: factor * amplitude, x, y, shape });
  return plane;
}

/** Scales and shifts each column by its own amounts. Both arrays are as long as the stride. */
export function scaleAndShiftColumns(plane: Plane, factors: Floats, offsets: Floats): void {
  for (let y = plane.box.y0; y < plane.box.y1; y++) {
    kernels.scaleAndShift(addressOf(plane, plane.box.x0, y), factors.byteOffset, offsets.byteOffset, plane.stride);
  }
}

/** Independent standard normal values that depend only on the keys and on each pixel's coordinates. */
export function normalPlane(box: Box, [firstKey, secondKey]: readonly [number, number]): Plane {
  const plane = createPlane(box);
  kernels.fillNormal(plane.data.byteOffset, plane.stride, plane.height, box.x0, box.y0, firstKey, secondKey);
  return plane;
}
