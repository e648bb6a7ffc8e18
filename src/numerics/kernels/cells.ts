// Statistics of the square cells of an image. A cell's side is a multiple of 4, and NaN pixels never count.
import { flagLanes, floatAt, sumLanes } from './lanes';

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
      if (flags) keep = v128.andnot(keep, flagLanes(flags + i));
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

/** Three planes of sums per cell, about its centre: the count, sum and squares of the unflagged pixels within its limit. */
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
  }
}

/** Three planes of sums per cell: the count and squared deviations of the pixels below its centre, and the squares above. */
export function sumBelow(
  image: usize,
  stride: i32,
  side: i32,
  columns: i32,
  rows: i32,
  centres: usize,
  planes: usize,
): void {
  const cells = columns * rows;
  for (let index = 0; index < cells; index++) {
    const first = ((index / columns) * stride + (index % columns)) * side;
    const centre = v128.load32_splat(floatAt(centres, index));
    let count = i32x4.splat(0);
    let squares = f32x4.splat(0);
    let squaresAbove = squares;
    for (let y = 0; y < side; y++) {
      for (let i = first + y * stride, end = i + side; i < end; i += 4) {
        const deviation = f32x4.sub(v128.load(floatAt(image, i)), centre);
        const below = f32x4.lt(deviation, f32x4.splat(0));
        count = i32x4.sub(count, below);
        squares = f32x4.add(squares, v128.and(f32x4.mul(deviation, deviation), below));
        const above = f32x4.pmax(f32x4.splat(0), deviation);
        squaresAbove = f32x4.add(squaresAbove, f32x4.mul(above, above));
      }
    }
    store<f32>(floatAt(planes, index), sumLanes(f32x4.convert_i32x4_s(count)) as f32);
    store<f32>(floatAt(planes, cells + index), sumLanes(squares) as f32);
    store<f32>(floatAt(planes, 2 * cells + index), sumLanes(squaresAbove) as f32);
  }
}
