// Half spectra: complex values with x from 0 to the Nyquist frequency, in rows `stride` long. y and z wrap around.
import { floatAt } from './lanes';
import { sine } from './noise';

function signed(index: i32, length: i32): i32 {
  return 2 * index > length ? index - length : index;
}

function blend(from: v128, to: v128, share: v128): v128 {
  return f32x4.add(from, f32x4.mul(f32x4.sub(to, from), share));
}

/** 1.5 * 2^23, which leaves a whole number in the low bits of what it is added to; pi; and the sign bit. */
const CONSTANTS = memory.data<f32>([12582912, Mathf.PI, -0.0]);

/**
 * A cube's spectrum at a point (x, y, z, unused), trilinearly, in the first two lanes. After its axes, a view holds four
 * integers each of: 0, 1, 0, 1; the cube's side; and the bytes of a row twice and of a plane twice.
 */
function sampleAt(cube: usize, view: usize, point: v128): v128 {
  // Negative x is the conjugate of the opposite point.
  const sign = v128.and(v128.shuffle<f32>(point, point, 0, 0, 0, 0), v128.load32_splat(CONSTANTS, 8));
  const at = v128.xor(point, sign);
  const floor = f32x4.floor(at);
  const share = f32x4.sub(at, floor);
  const rounder = v128.load32_splat(CONSTANTS);
  const whole = i32x4.sub(f32x4.add(floor, rounder), rounder);
  const around = i32x4.add(v128.shuffle<i32>(whole, whole, 1, 1, 2, 2), v128.load(view, 48));
  const wrapped = i32x4.add(around, v128.and(i32x4.shr_s(around, 31), v128.load(view, 64)));
  const bytes = i32x4.mul(wrapped, v128.load(view, 80));
  const corner = floatAt(cube, 2 * i32x4.extract_lane(whole, 0));
  const nearPlane = corner + (i32x4.extract_lane(bytes, 2) as usize);
  const farPlane = corner + (i32x4.extract_lane(bytes, 3) as usize);
  const lowRow = i32x4.extract_lane(bytes, 0) as usize;
  const highRow = i32x4.extract_lane(bytes, 1) as usize;
  const alongY = v128.shuffle<f32>(share, share, 1, 1, 1, 1);
  const near = blend(v128.load(nearPlane + lowRow), v128.load(nearPlane + highRow), alongY);
  const far = blend(v128.load(farPlane + lowRow), v128.load(farPlane + highRow), alongY);
  const pair = blend(near, far, v128.shuffle<f32>(share, share, 2, 2, 2, 2));
  const value = blend(pair, v128.shuffle<f32>(pair, pair, 2, 3, 2, 3), v128.shuffle<f32>(share, share, 0, 0, 0, 0));
  return v128.xor(value, i64x2.shl(sign, 32));
}

/** A view starts with where x, y and z go, as four floats each. */
function mapped(view: usize, point: usize): v128 {
  const x = f32x4.mul(v128.load(view), v128.load32_splat(point));
  const y = f32x4.mul(v128.load(view, 16), v128.load32_splat(point, 4));
  return f32x4.add(f32x4.add(x, y), f32x4.mul(v128.load(view, 32), v128.load32_splat(point, 8)));
}

/** The first of `count` steps along a row at which z has passed a level. */
function stepAt(level: f32, z: f32, perStep: f32, count: i32): i32 {
  return max<f32>(0, min<f32>(ceil((level - z) / perStep), count as f32)) as i32;
}

/**
 * Fills the disc of a square's spectrum with a central section of a cube's, but only where the size of the cube's z is from
 * `least` to `most`. With a `least` of 0, it also clears the rest of the square.
 */
export function sliceSpectrum(
  cube: usize,
  view: usize,
  square: usize,
  squareSide: i32,
  squareStride: i32,
  radius: f32,
  least: f32,
  most: f32,
): void {
  const step = v128.load(view);
  const perStep = copysign<f32>(max<f32>(abs(load<f32>(view, 8)), 1e-6), load<f32>(view, 8));
  for (let row = 0; row < squareSide; row++) {
    const y = signed(row, squareSide) as f32;
    const inside = abs(y) > radius ? 0 : (sqrt(radius * radius - y * y) as i32) + 1;
    const out = floatAt(square, 2 * row * squareStride);
    const start = f32x4.mul(v128.load(view, 16), f32x4.splat(y));
    for (let sign: f32 = -1; sign < 2; sign += 2) {
      const inner = stepAt(sign * least, f32x4.extract_lane(start, 2), perStep, inside);
      const outer = stepAt(sign * most, f32x4.extract_lane(start, 2), perStep, inside);
      const end = floatAt(out, 2 * max(inner, outer));
      let point = f32x4.add(start, f32x4.mul(step, f32x4.splat(min(inner, outer) as f32)));
      for (let at = floatAt(out, 2 * min(inner, outer)); at < end; at += 8, point = f32x4.add(point, step))
        v128.store64_lane(at, inline.always(sampleAt(cube, view, point)), 0);
    }
    for (let x = inside; least === 0 && x < squareStride; x++) store<u64>(floatAt(out, 2 * x), 0);
  }
}

/** Points are four floats each, and the values two. */
export function sampleSpectrum(cube: usize, view: usize, points: usize, count: i32, values: usize): void {
  for (let i = 0; i < count; i++) {
    const point = inline.always(mapped(view, floatAt(points, 4 * i)));
    v128.store64_lane(floatAt(values, 2 * i), inline.always(sampleAt(cube, view, point)), 0);
  }
}

/** The amplitudes at those points, each times its fourth float, summed. */
export function sumAmplitudes(cube: usize, view: usize, points: usize, count: i32): f32 {
  let sum: f32 = 0;
  for (let i = 0; i < count; i++) {
    const point = inline.always(mapped(view, floatAt(points, 4 * i)));
    const value = inline.always(sampleAt(cube, view, point));
    const squares = f32x4.mul(value, value);
    sum +=
      sqrt(f32x4.extract_lane(squares, 0) + f32x4.extract_lane(squares, 1)) * load<f32>(floatAt(points, 4 * i), 12);
  }
  return sum;
}

function sineOfTurns(turns: v128): v128 {
  const halves = f32x4.add(turns, turns);
  // The lowest bit of this is that of the nearest whole number of half turns.
  const shifted = f32x4.add(halves, v128.load32_splat(CONSTANTS));
  const rest = f32x4.sub(halves, f32x4.sub(shifted, v128.load32_splat(CONSTANTS)));
  return v128.xor(inline.always(sine(f32x4.mul(rest, v128.load32_splat(CONSTANTS, 4)))), i32x4.shl(shifted, 31));
}

/**
 * Multiplies a plane's spectrum by sin(xx x² + xy x y + yy y² + quartic (x² + y²)² + constant), and moves the plane. x and y
 * are in cycles per sample, and the phases in turns. `ramp` has room for a row.
 */
export function modulate(
  source: usize,
  target: usize,
  width: i32,
  height: i32,
  stride: i32,
  xx: f32,
  xy: f32,
  yy: f32,
  quartic: f32,
  constant: f32,
  moveX: f32,
  moveY: f32,
  ramp: usize,
): void {
  const perWidth = f32x4.splat(1 / (width as f32));
  for (let column = 0; column < stride; column += 4) {
    const x = f32x4.mul(f32x4.add(f32x4.splat(column as f32), f32x4(0, 1, 2, 3)), perWidth);
    const turns = f32x4.mul(x, f32x4.splat(-moveX));
    v128.store(floatAt(ramp, 2 * column), sineOfTurns(f32x4.add(turns, f32x4.splat(0.25))));
    v128.store(floatAt(ramp, 2 * column), sineOfTurns(turns), 16);
  }
  for (let row = 0; row < height; row++) {
    const y = (signed(row, height) as f32) / (height as f32);
    const rowTurn = sineOfTurns(f32x4(0.25 - y * moveY, -y * moveY, 0, 0));
    const rowCos = v128.shuffle<f32>(rowTurn, rowTurn, 0, 0, 0, 0);
    const rowSin = v128.shuffle<f32>(rowTurn, rowTurn, 1, 1, 1, 1);
    const rowPhase = f32x4.splat(yy * y * y + constant);
    let columns = f32x4(0, 1, 2, 3);
    for (let column = 0; column < stride; column += 4, columns = f32x4.add(columns, f32x4.splat(4))) {
      const at = 2 * (row * stride + column);
      const low = v128.load(floatAt(source, at));
      const high = v128.load(floatAt(source, at), 16);
      // The corners of a central section are empty.
      if (source === target && !v128.any_true(v128.or(low, high))) continue;
      const x = f32x4.mul(columns, perWidth);
      const square = f32x4.add(f32x4.mul(x, x), f32x4.splat(y * y));
      const quadratic = f32x4.mul(x, f32x4.add(f32x4.mul(x, f32x4.splat(xx)), f32x4.splat(xy * y)));
      const phase = f32x4.add(
        f32x4.add(quadratic, rowPhase),
        f32x4.mul(f32x4.mul(square, square), f32x4.splat(quartic)),
      );
      const gain = inline.always(sineOfTurns(phase));
      const ownCos = f32x4.mul(v128.load(floatAt(ramp, 2 * column)), gain);
      const ownSin = f32x4.mul(v128.load(floatAt(ramp, 2 * column), 16), gain);
      const cos = f32x4.sub(f32x4.mul(ownCos, rowCos), f32x4.mul(ownSin, rowSin));
      const sin = f32x4.add(f32x4.mul(ownCos, rowSin), f32x4.mul(ownSin, rowCos));
      const re = v128.shuffle<f32>(low, high, 0, 2, 4, 6);
      const im = v128.shuffle<f32>(low, high, 1, 3, 5, 7);
      const newRe = f32x4.sub(f32x4.mul(re, cos), f32x4.mul(im, sin));
      const newIm = f32x4.add(f32x4.mul(re, sin), f32x4.mul(im, cos));
      v128.store(floatAt(target, at), v128.shuffle<f32>(newRe, newIm, 0, 4, 1, 5));
      v128.store(floatAt(target, at), v128.shuffle<f32>(newRe, newIm, 2, 6, 3, 7), 16);
    }
  }
}

/** Multiplies a row by `gains`, which is a table over the squared frequency, `perSquare` entries to each unit of it. */
export function filterRow(row: usize, count: i32, perX: f32, restSquared: f32, gains: usize, perSquare: f32): void {
  for (let x = 0; x < count; x++) {
    const place = ((x as f32) * perX * ((x as f32) * perX) + restSquared) * perSquare;
    const index = place as i32;
    const low = load<f32>(floatAt(gains, index));
    const gain = low + (load<f32>(floatAt(gains, index), 4) - low) * (place - (index as f32));
    v128.store64_lane(floatAt(row, 2 * x), f32x4.mul(v128.load64_zero(floatAt(row, 2 * x)), f32x4.splat(gain)), 0);
  }
}

/** Adds, for each shell of two cubes' spectra, the real part of a b*, |a|² and |b|² to three pairs of doubles. */
export function sumShells(a: usize, b: usize, side: i32, stride: i32, sums: usize): void {
  const shells = (side >> 1) + 1;
  for (let row = 0; row < side * side; row++) {
    const y = signed(row % side, side);
    const z = signed(row / side, side);
    for (let x = 0; x < shells; x++) {
      const shell = (sqrt((x * x + y * y + z * z) as f32) + 0.5) as i32;
      if (shell >= shells) break;
      const at = 2 * (row * stride + x);
      const first = f64x2.promote_low_f32x4(v128.load64_zero(floatAt(a, at)));
      const second = f64x2.promote_low_f32x4(v128.load64_zero(floatAt(b, at)));
      // The other columns also stand for their conjugates.
      const weight = f64x2.splat(x ? 1 : 0.5);
      const weighted = f64x2.mul(first, weight);
      const sum = floatAt(sums, 12 * shell);
      v128.store(sum, f64x2.add(v128.load(sum), f64x2.mul(weighted, second)));
      v128.store(sum, f64x2.add(v128.load(sum, 16), f64x2.mul(weighted, first)), 16);
      v128.store(sum, f64x2.add(v128.load(sum, 32), f64x2.mul(f64x2.mul(second, weight), second)), 32);
    }
  }
}
