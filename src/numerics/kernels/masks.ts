// Flags are one byte for each float of a plane: 255 or 0.
import { flagLanes, floatAt } from './lanes';

function flagSpan(image: usize, start: i32, end: i32, threshold: f32, flags: usize): void {
  for (let i = start; i < end; i += 4) {
    const above = f32x4.gt(v128.load(floatAt(image, i)), f32x4.splat(threshold));
    v128.store32_lane(flags + i, i8x16.shuffle(above, above, 0, 4, 8, 12, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0), 0);
  }
}

export function flagAbove(image: usize, count: i32, threshold: f32, flags: usize): void {
  flagSpan(image, 0, count, threshold, flags);
}

/** Flags the pixels that are above the threshold of their cell. */
export function flagAboveCells(
  image: usize,
  stride: i32,
  side: i32,
  columns: i32,
  rows: i32,
  thresholds: usize,
  flags: usize,
): void {
  for (let y = 0; y < rows * side; y++) {
    const rowThresholds = floatAt(thresholds, (y / side) * columns);
    for (let column = 0, start = y * stride; column < columns; column++, start += side)
      flagSpan(image, start, start + side, load<f32>(floatAt(rowThresholds, column)), flags);
  }
}

/** Spreads flags by `radius` steps of `step` bytes each way. The bytes within that reach of either end are skipped. */
export function dilate(source: usize, target: usize, count: i32, step: i32, radius: i32): void {
  const reach = radius * step;
  for (let i = reach; i < count - reach; i += 16) {
    let any = i32x4.splat(0);
    for (let j = i - reach; j <= i + reach; j += step) any = v128.or(any, v128.load(source + j));
    v128.store(target + i, any);
  }
}

/** Replaces the pixels that are flagged, or NaN. */
export function replaceFlagged(image: usize, flags: usize, count: i32, replacement: f32): void {
  for (let i = 0; i < count; i += 4) {
    const value = v128.load(floatAt(image, i));
    const keep = v128.andnot(f32x4.eq(value, value), flagLanes(flags + i));
    v128.store(floatAt(image, i), v128.bitselect(value, f32x4.splat(replacement), keep));
  }
}
