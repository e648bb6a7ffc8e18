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

/** target += weight * source, and totals += weight, wherever the source is not NaN. */
export function addWhereValid(target: usize, totals: usize, source: usize, count: i32, weight: f32): void {
  for (let i = 0; i < count; i += 4) {
    const value = v128.load(floatAt(source, i));
    const valid = f32x4.eq(value, value);
    const scaled = v128.and(f32x4.mul(value, f32x4.splat(weight)), valid);
    v128.store(floatAt(target, i), f32x4.add(v128.load(floatAt(target, i)), scaled));
    v128.store(floatAt(totals, i), f32x4.add(v128.load(floatAt(totals, i)), v128.and(f32x4.splat(weight), valid)));
  }
}

/** NaN where the width is not positive. */
function inWidths(values: v128, widths: v128): v128 {
  return v128.or(f32x4.div(values, widths), f32x4.le(widths, f32x4.splat(0)));
}

export function dividePlane(image: usize, widths: usize, count: i32): void {
  for (let i = 0; i < count; i += 4)
    v128.store(floatAt(image, i), inWidths(v128.load(floatAt(image, i)), v128.load(floatAt(widths, i))));
}

/** image = (image - centres) / widths. */
export function standardise(image: usize, centres: usize, widths: usize, count: i32): void {
  for (let i = 0; i < count; i += 4) {
    const deviations = f32x4.sub(v128.load(floatAt(image, i)), v128.load(floatAt(centres, i)));
    v128.store(floatAt(image, i), inWidths(deviations, v128.load(floatAt(widths, i))));
  }
}

/** highest = max(highest, values / widths), leaving out NaN. */
export function raiseToRatio(highest: usize, values: usize, widths: usize, count: i32): void {
  for (let i = 0; i < count; i += 4) {
    const ratio = f32x4.div(v128.load(floatAt(values, i)), v128.load(floatAt(widths, i)));
    v128.store(floatAt(highest, i), f32x4.pmax(v128.load(floatAt(highest, i)), ratio));
  }
}

/** Raises exactly `count` floats to `least`. NaN stays. */
export function raiseTo(row: usize, count: i32, least: f32): void {
  for (let i = 0; i < count; i++) if (load<f32>(floatAt(row, i)) < least) store<f32>(floatAt(row, i), least);
}

/** The sum of first * second over the pixels where `valid` is not NaN. The three planes have one box. */
export function sumProducts(first: usize, second: usize, valid: usize, stride: i32, width: i32, height: i32): f64 {
  let sum: f64 = 0;
  for (let y = 0; y < height; y++) {
    for (let i = y * stride, end = i + width; i < end; i++) {
      if (!isNaN(load<f32>(floatAt(valid, i))))
        sum += (load<f32>(floatAt(first, i)) as f64) * load<f32>(floatAt(second, i));
    }
  }
  return sum;
}

/** Adds amplitude * exp(-q / 2), with q = a dx² + 2 b dx dy + c dy², to the pixels [x0, x1) by [y0, y1) up to `mostQ`. */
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
  mostQ: f32,
): void {
  // Whole pixels are subtracted first, so the result does not depend on where the window starts.
  const wholeX = Math.floor(centreX);
  const fractionX = f32x4.splat((centreX - wholeX) as f32);
  const amplitudes = f32x4.splat(amplitude);
  const curvatures = f32x4.splat(a);
  for (let y = y0; y < y1; y++) {
    const dy = ((y as f64) - centreY) as f32;
    const middle = centreX - wholeX - (b * dy) / a;
    const halfWidth = Math.sqrt(max<f64>(0, (mostQ - (c - (b * b) / a) * dy * dy) / a));
    const start = max(x0, (Math.ceil(middle - halfWidth) + wholeX) as i32);
    const end = min(x1, (Math.floor(middle + halfWidth) + wholeX + 1) as i32);
    const linear = f32x4.splat(2 * b * dy);
    const constant = f32x4.splat(c * dy * dy);
    const ends = i32x4.splat(end - (wholeX as i32));
    let offsets = i32x4.add(i32x4.splat(start - (wholeX as i32)), i32x4(0, 1, 2, 3));
    for (let x = start; x < end; x += 4, offsets = i32x4.add(offsets, i32x4.splat(4))) {
      const dx = f32x4.sub(f32x4.convert_i32x4_s(offsets), fractionX);
      const q = f32x4.add(f32x4.mul(f32x4.add(f32x4.mul(dx, curvatures), linear), dx), constant);
      const value = v128.and(f32x4.mul(bell(q), amplitudes), i32x4.lt_s(offsets, ends));
      const address = floatAt(image, y * stride + x);
      v128.store(address, f32x4.add(v128.load(address), value));
    }
  }
}

export function copyRows(source: usize, sourceStride: i32, target: usize, targetStride: i32, height: i32): void {
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < targetStride; x += 4)
      v128.store(floatAt(target, y * targetStride + x), v128.load(floatAt(source, y * sourceStride + x)));
  }
}

/** May write 3 floats past the end. */
export function fillFloats(target: usize, count: i32, value: f32): void {
  const lanes = f32x4.splat(value);
  for (let i = 0; i < count; i += 4) v128.store(floatAt(target, i), lanes);
}

export function fillBytes(target: usize, count: i32, value: u8): void {
  memory.fill(target, value, count);
}
