import { floatAt } from './lanes';

/** Sets a flag byte to 255 where a pixel is above the threshold of its cell, and to 0 elsewhere. */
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
    for (let column = 0; column < columns; column++) {
      const threshold = v128.load32_splat(floatAt(thresholds, (y / side) * columns + column));
      for (let i = y * stride + column * side, end = i + side; i < end; i += 4) {
        const above = f32x4.gt(v128.load(floatAt(image, i)), threshold);
        v128.store32_lane(flags + i, i8x16.shuffle(above, above, 0, 4, 8, 12, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0), 0);
      }
    }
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

/** Writes (y, start, end, seeded) for each run of pixels at or above `threshold`, and returns how many there are. */
export function findRuns(
  image: usize,
  stride: i32,
  width: i32,
  height: i32,
  x0: i32,
  y0: i32,
  threshold: f32,
  seedThreshold: f32,
  runs: usize,
): i32 {
  let count = 0;
  for (let y = 0; y < height; y++) {
    const row = floatAt(image, y * stride);
    for (let x = 0; x < width; ) {
      const above = i32x4.bitmask(f32x4.ge(v128.load(floatAt(row, x)), f32x4.splat(threshold)));
      x += above ? ctz(above) : 4;
      if (!above || x >= width) continue;
      const start = x;
      let seeded = 0;
      for (; x < width && load<f32>(floatAt(row, x)) >= threshold; x++)
        seeded |= i32(load<f32>(floatAt(row, x)) >= seedThreshold);
      v128.store(runs + 16 * count++, i32x4(y0 + y, x0 + start, x0 + x, seeded));
    }
  }
  return count;
}
