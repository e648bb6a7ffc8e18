// Statistics of the square cells of an image. A cell's side is a multiple of 4, and NaN pixels never count.
import { floatAt, sumLanes } from './lanes';

const MOST_CLIPPING_PASSES = 16;
const SETTLED_CHANGE: f64 = 0.03;

/** Writes the count, sum and sum of squares, as f64, of the deviations from `centre` within `limit`. */
function sumWithin(cell: usize, flags: usize, stride: i32, side: i32, centre: f32, limit: f32, sums: usize): void {
  let count = i32x4.splat(0);
  let sum = f32x4.splat(0);
  let squares = f32x4.splat(0);
  for (let y = 0; y < side; y++) {
    for (let i = y * stride, end = i + side; i < end; i += 4) {
      const deviation = f32x4.sub(v128.load(floatAt(cell, i)), f32x4.splat(centre));
      let keep = f32x4.le(f32x4.abs(deviation), f32x4.splat(limit));
      if (flags) {
        const flagged = i32x4.extend_low_i16x8_s(i16x8.extend_low_i8x16_s(v128.load32_zero(flags + i)));
        keep = v128.andnot(keep, flagged);
      }
      const kept = v128.and(deviation, keep);
      count = i32x4.sub(count, keep);
      sum = f32x4.add(sum, kept);
      squares = f32x4.add(squares, f32x4.mul(kept, kept));
    }
  }
  store<f64>(sums, sumLanes(f32x4.convert_i32x4_s(count)));
  store<f64>(sums, sumLanes(sum), 8);
  store<f64>(sums, sumLanes(squares), 16);
}

/**
 * The mean and standard deviation of each cell, clipped again and again at `clip` deviations.
 * `narrowing` is what that clip does to the deviation of a normal distribution. `sums` is scratch for three f64.
 */
export function clipCells(
  image: usize,
  stride: i32,
  side: i32,
  columns: i32,
  rows: i32,
  clip: f64,
  narrowing: f64,
  leastCount: f64,
  means: usize,
  deviations: usize,
  sums: usize,
): void {
  for (let index = 0; index < columns * rows; index++) {
    const cell = floatAt(image, ((index / columns) * stride + (index % columns)) * side);
    sumWithin(cell, 0, stride, side, 0, f32.MAX_VALUE, sums);
    const enough = load<f64>(sums) >= leastCount;
    let mean = load<f64>(sums, 8) / load<f64>(sums);
    let deviation: f64 = f64.POSITIVE_INFINITY;
    for (let pass = 0; enough && pass < MOST_CLIPPING_PASSES; pass++) {
      sumWithin(cell, 0, stride, side, mean as f32, (clip * deviation) as f32, sums);
      const shift = load<f64>(sums, 8) / load<f64>(sums);
      const previous = deviation;
      mean += shift;
      deviation = Math.sqrt(load<f64>(sums, 16) / load<f64>(sums) - shift * shift) / narrowing;
      if (!(Math.abs(previous - deviation) > SETTLED_CHANGE * deviation)) break;
    }
    const valid = enough && deviation > 0;
    store<f32>(floatAt(means, index), valid ? (mean as f32) : f32.NaN);
    store<f32>(floatAt(deviations, index), valid ? (deviation as f32) : f32.NaN);
  }
}

/**
 * Five planes of sums per cell, about that cell's centre: the count, sum and squares of the unflagged pixels within
 * its limit, then the count and squares of all pixels below the centre.
 */
export function sumCells(
  image: usize,
  flags: usize,
  stride: i32,
  side: i32,
  columns: i32,
  rows: i32,
  centres: usize,
  limits: usize,
  planes: usize,
  sums: usize,
): void {
  const cells = columns * rows;
  for (let index = 0; index < cells; index++) {
    const first = ((index / columns) * stride + (index % columns)) * side;
    const centre = load<f32>(floatAt(centres, index));
    sumWithin(floatAt(image, first), flags + first, stride, side, centre, load<f32>(floatAt(limits, index)), sums);
    for (let plane = 0; plane < 3; plane++)
      store<f32>(floatAt(planes, plane * cells + index), load<f64>(sums + 8 * plane) as f32);

    let count = i32x4.splat(0);
    let squares = f32x4.splat(0);
    for (let y = 0; y < side; y++) {
      for (let i = first + y * stride, end = i + side; i < end; i += 4) {
        const deviation = f32x4.sub(v128.load(floatAt(image, i)), f32x4.splat(centre));
        const below = f32x4.lt(deviation, f32x4.splat(0));
        count = i32x4.sub(count, below);
        squares = f32x4.add(squares, v128.and(f32x4.mul(deviation, deviation), below));
      }
    }
    store<f32>(floatAt(planes, 3 * cells + index), sumLanes(f32x4.convert_i32x4_s(count)) as f32);
    store<f32>(floatAt(planes, 4 * cells + index), sumLanes(squares) as f32);
  }
}

/** A running median of `count` values that lie `step` apart, leaving out NaN. `sorted` is scratch for one window. */
export function medianAlong(source: usize, target: usize, count: i32, step: i32, radius: i32, sorted: usize): void {
  for (let centre = 0; centre < count; centre++) {
    let size = 0;
    for (let i = max(0, centre - radius); i <= min(count - 1, centre + radius); i++) {
      const value = load<f32>(floatAt(source, i * step));
      if (isNaN(value)) continue;
      let slot = size++;
      for (; slot > 0 && load<f32>(floatAt(sorted, slot - 1)) > value; slot--) {
        store<f32>(floatAt(sorted, slot), load<f32>(floatAt(sorted, slot - 1)));
      }
      store<f32>(floatAt(sorted, slot), value);
    }
    const median: f32 = size
      ? 0.5 * (load<f32>(floatAt(sorted, (size - 1) >> 1)) + load<f32>(floatAt(sorted, size >> 1)))
      : f32.NaN;
    store<f32>(floatAt(target, centre * step), median);
  }
}
