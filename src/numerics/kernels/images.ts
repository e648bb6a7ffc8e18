import { bell, floatAt } from './lanes';

/** target += weight * source, on exactly `count` floats. */
export function addScaled(target: usize, source: usize, count: i32, weight: f32): void {
  let i = 0;
  for (; i + 4 <= count; i += 4) {
    const scaled = f32x4.mul(v128.load(floatAt(source, i)), f32x4.splat(weight));
    v128.store(floatAt(target, i), f32x4.add(v128.load(floatAt(target, i)), scaled));
  }
  for (; i < count; i++)
    store<f32>(floatAt(target, i), load<f32>(floatAt(target, i)) + load<f32>(floatAt(source, i)) * weight);
}

/** target = target * factors + offsets, on whole groups of 4. */
export function scaleAndShift(target: usize, factors: usize, offsets: usize, count: i32): void {
  for (let i = 0; i < count; i += 4) {
    const scaled = f32x4.mul(v128.load(floatAt(target, i)), v128.load(floatAt(factors, i)));
    v128.store(floatAt(target, i), f32x4.add(scaled, v128.load(floatAt(offsets, i))));
  }
}

/** image = (image - centres) / widths. Widths then become NaN wherever `blanks` is. */
export function standardise(image: usize, centres: usize, widths: usize, blanks: usize, count: i32): void {
  for (let i = 0; i < count; i += 4) {
    const width = v128.load(floatAt(widths, i));
    const blank = v128.load(floatAt(blanks, i));
    v128.store(
      floatAt(image, i),
      f32x4.div(f32x4.sub(v128.load(floatAt(image, i)), v128.load(floatAt(centres, i))), width),
    );
    v128.store(floatAt(widths, i), f32x4.add(width, f32x4.sub(blank, blank)));
  }
}

/** Adds amplitude * exp(-(a dx² + 2 b dx dy + c dy²) / 2) to the pixels [x0, x1) by [y0, y1). */
export function addGaussian(
  image: usize,
  stride: i32,
  x0: i32,
  x1: i32,
  y0: i32,
  y1: i32,
  amplitude: f32,
  centreX: f64,
  centreY: f64,
  a: f32,
  b: f32,
  c: f32,
): void {
  // Whole pixels are subtracted first, so the result does not depend on where the window starts.
  const wholeX = Math.floor(centreX);
  const fractionX = f32x4.splat((centreX - wholeX) as f32);
  for (let y = y0; y < y1; y++) {
    const dy = ((y as f64) - centreY) as f32;
    for (let x = x0; x < x1; x += 4) {
      const xs = i32x4.add(i32x4.splat(x), i32x4(0, 1, 2, 3));
      const dx = f32x4.sub(f32x4.convert_i32x4_s(i32x4.sub(xs, i32x4.splat(wholeX as i32))), fractionX);
      const slope = f32x4.add(f32x4.mul(dx, f32x4.splat(a)), f32x4.splat(2 * b * dy));
      const q = f32x4.add(f32x4.mul(slope, dx), f32x4.splat(c * dy * dy));
      const value = v128.and(f32x4.mul(bell(q), f32x4.splat(amplitude)), i32x4.lt_s(xs, i32x4.splat(x1)));
      const address = floatAt(image, y * stride + x);
      v128.store(address, f32x4.add(v128.load(address), value));
    }
  }
}

/** The last cell whose centre lies before the pixel. */
function cellBefore(pixel: i32, side: i32): i32 {
  return Math.floor(((pixel - (side >> 1)) as f64) / side) as i32;
}

function interpolateRow(cells: usize, columns: i32, side: i32, x0: i32, width: i32, row: usize): void {
  let column = cellBefore(x0, side);
  for (let x = 0, within = x0 - column * side - (side >> 1); x < width; column++, within = 0) {
    const left = load<f32>(floatAt(cells, min(max(column, 0), columns - 1)));
    const slope = (load<f32>(floatAt(cells, min(max(column + 1, 0), columns - 1))) - left) / (side as f32);
    for (; within < side && x < width; within++, x++)
      store<f32>(floatAt(row, x), left + slope * ((within as f32) + 0.5));
  }
}

/**
 * Bilinear interpolation between the centres of cells, held constant beyond the outermost.
 * (x0, y0) is the window's corner, in pixels from the corner of the first cell. `lower` and `upper` are scratch rows.
 */
export function interpolateCells(
  cells: usize,
  columns: i32,
  rows: i32,
  side: i32,
  x0: i32,
  y0: i32,
  image: usize,
  stride: i32,
  height: i32,
  lower: usize,
  upper: usize,
): void {
  let row = cellBefore(y0, side);
  for (let y = 0, within = y0 - row * side - (side >> 1); y < height; row++, within = 0) {
    interpolateRow(floatAt(cells, min(max(row, 0), rows - 1) * columns), columns, side, x0, stride, lower);
    interpolateRow(floatAt(cells, min(max(row + 1, 0), rows - 1) * columns), columns, side, x0, stride, upper);
    for (; within < side && y < height; within++, y++) {
      const share = f32x4.splat(((within as f32) + 0.5) / (side as f32));
      for (let x = 0; x < stride; x += 4) {
        const low = v128.load(floatAt(lower, x));
        v128.store(
          floatAt(image, y * stride + x),
          f32x4.add(low, f32x4.mul(f32x4.sub(v128.load(floatAt(upper, x)), low), share)),
        );
      }
    }
  }
}

export function copyRows(source: usize, sourceStride: i32, target: usize, targetStride: i32, height: i32): void {
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < targetStride; x += 4)
      v128.store(floatAt(target, y * targetStride + x), v128.load(floatAt(source, y * sourceStride + x)));
  }
}
