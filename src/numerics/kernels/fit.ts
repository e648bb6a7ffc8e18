// Levenberg-Marquardt for a sum of Gaussians, amplitude * exp(-(a dx² + 2 b dx dy + c dy²) / 2).
// Samples are four rows of f32 (x, y, value, weight), padded with zero weights to a multiple of 4.
// A component is a record of f64: amplitude, x, y, a, b, c, then the fields below.
import { factor, get, set, solve } from './cholesky';
import { bell, floatAt, sumLanes } from './lanes';

/** 6, or 3 when the shape is fixed. */
const FREE_COUNT = 6;
const AMPLITUDE_VARIANCE = 7;
/** Of x and y together. */
const POSITION_VARIANCE = 8;
const RECORD = 9;

/** The limits are f64 too: least x, most x, least y, most y, least and most variance along any axis. */
const LEAST_VARIANCE = 4;
const MOST_VARIANCE = 5;

const MOST_STEPS = 60;

/** Fills the weighted residuals and one row of the Jacobian for each free parameter, and returns chi-squared. */
function evaluate(
  samples: usize,
  count: i32,
  components: usize,
  componentCount: i32,
  residuals: usize,
  jacobian: usize,
): f64 {
  const rowBytes = (count as usize) << 2;
  for (let i = 0; i < count; i += 4) {
    const sample = floatAt(samples, i);
    v128.store(floatAt(residuals, i), f32x4.mul(v128.load(sample + 2 * rowBytes), v128.load(sample + 3 * rowBytes)));
  }
  let rows = jacobian;
  for (let first = 0; first < componentCount * RECORD; first += RECORD) {
    const amplitude = f32x4.splat(get(components, first) as f32);
    const x = f32x4.splat(get(components, first + 1) as f32);
    const y = f32x4.splat(get(components, first + 2) as f32);
    const a = f32x4.splat(get(components, first + 3) as f32);
    const b = f32x4.splat(get(components, first + 4) as f32);
    const c = f32x4.splat(get(components, first + 5) as f32);
    const freeCount = get(components, first + FREE_COUNT) as usize;
    for (let i = 0; i < count; i += 4) {
      const sample = floatAt(samples, i);
      const dx = f32x4.sub(v128.load(sample), x);
      const dy = f32x4.sub(v128.load(sample + rowBytes), y);
      const slopeX = f32x4.add(f32x4.mul(a, dx), f32x4.mul(b, dy));
      const slopeY = f32x4.add(f32x4.mul(b, dx), f32x4.mul(c, dy));
      const shape = f32x4.mul(
        bell(f32x4.add(f32x4.mul(slopeX, dx), f32x4.mul(slopeY, dy))),
        v128.load(sample + 3 * rowBytes),
      );
      const model = f32x4.mul(shape, amplitude);
      v128.store(floatAt(residuals, i), f32x4.sub(v128.load(floatAt(residuals, i)), model));
      const entry = floatAt(rows, i);
      v128.store(entry, shape);
      v128.store(entry + rowBytes, f32x4.mul(model, slopeX));
      v128.store(entry + 2 * rowBytes, f32x4.mul(model, slopeY));
      if (freeCount === 3) continue;
      const half = f32x4.mul(model, f32x4.splat(-0.5));
      v128.store(entry + 3 * rowBytes, f32x4.mul(half, f32x4.mul(dx, dx)));
      v128.store(entry + 4 * rowBytes, f32x4.mul(f32x4.add(half, half), f32x4.mul(dx, dy)));
      v128.store(entry + 5 * rowBytes, f32x4.mul(half, f32x4.mul(dy, dy)));
    }
    rows += freeCount * rowBytes;
  }
  return dot(residuals, residuals, count);
}

function dot(first: usize, second: usize, count: i32): f64 {
  let sum = f32x4.splat(0);
  for (let i = 0; i < count; i += 4)
    sum = f32x4.add(sum, f32x4.mul(v128.load(floatAt(first, i)), v128.load(floatAt(second, i))));
  return sumLanes(sum);
}

/** Three rows of the normal matrix by three columns. Nine sums at once keep the processor busy, where one would wait. */
function fillBlock(jacobian: usize, count: i32, row: i32, column: i32, normal: usize, size: i32): void {
  const rowBytes = (count as usize) << 2;
  const left = jacobian + row * rowBytes;
  const right = jacobian + column * rowBytes;
  let s00 = f32x4.splat(0);
  let s01 = s00;
  let s02 = s00;
  let s10 = s00;
  let s11 = s00;
  let s12 = s00;
  let s20 = s00;
  let s21 = s00;
  let s22 = s00;
  for (let at: usize = 0; at < rowBytes; at += 16) {
    const r0 = v128.load(right + at);
    const r1 = v128.load(right + rowBytes + at);
    const r2 = v128.load(right + 2 * rowBytes + at);
    let lanes = v128.load(left + at);
    s00 = f32x4.add(s00, f32x4.mul(lanes, r0));
    s01 = f32x4.add(s01, f32x4.mul(lanes, r1));
    s02 = f32x4.add(s02, f32x4.mul(lanes, r2));
    lanes = v128.load(left + rowBytes + at);
    s10 = f32x4.add(s10, f32x4.mul(lanes, r0));
    s11 = f32x4.add(s11, f32x4.mul(lanes, r1));
    s12 = f32x4.add(s12, f32x4.mul(lanes, r2));
    lanes = v128.load(left + 2 * rowBytes + at);
    s20 = f32x4.add(s20, f32x4.mul(lanes, r0));
    s21 = f32x4.add(s21, f32x4.mul(lanes, r1));
    s22 = f32x4.add(s22, f32x4.mul(lanes, r2));
  }
  setThree(normal, row * size + column, s00, s01, s02);
  setThree(normal, (row + 1) * size + column, s10, s11, s12);
  setThree(normal, (row + 2) * size + column, s20, s21, s22);
}

function setThree(array: usize, index: i32, first: v128, second: v128, third: v128): void {
  set(array, index, sumLanes(first));
  set(array, index + 1, sumLanes(second));
  set(array, index + 2, sumLanes(third));
}

function clamp(value: f64, least: f64, most: f64): f64 {
  return min(max(value, least), most);
}

/** Brings the eigenvalues of the inverse covariance at `shape` within the limits, keeping its axes. */
function clampShape(shape: usize, limits: usize): void {
  const least = 1 / get(limits, MOST_VARIANCE);
  const most = 1 / get(limits, LEAST_VARIANCE);
  const middle = 0.5 * (get(shape, 0) + get(shape, 2));
  const skew = 0.5 * (get(shape, 0) - get(shape, 2));
  const spread = Math.sqrt(skew * skew + get(shape, 1) * get(shape, 1));
  const low = clamp(middle - spread, least, most);
  const high = clamp(middle + spread, least, most);
  const scale = spread > 0 ? (0.5 * (high - low)) / spread : 0;
  set(shape, 0, 0.5 * (high + low) + scale * skew);
  set(shape, 1, scale * get(shape, 1));
  set(shape, 2, 0.5 * (high + low) - scale * skew);
}

function takeStep(components: usize, componentCount: i32, step: usize, limits: usize, moved: usize): void {
  memory.copy(moved, components, 8 * RECORD * componentCount);
  for (let first = 0, parameter = 0; first < componentCount * RECORD; first += RECORD) {
    const freeCount = get(moved, first + FREE_COUNT) as i32;
    for (let i = first; i < first + freeCount; i++) set(moved, i, get(moved, i) + get(step, parameter++));
    // An amplitude may shrink fast but never changes sign.
    set(moved, first, max(get(moved, first), 0.1 * get(components, first)));
    set(moved, first + 1, clamp(get(moved, first + 1), get(limits, 0), get(limits, 1)));
    set(moved, first + 2, clamp(get(moved, first + 2), get(limits, 2), get(limits, 3)));
    if (freeCount > 3) clampShape(moved + 8 * (first + 3), limits);
  }
}

function inverseDiagonal(lower: usize, size: i32, index: i32, vector: usize): f64 {
  memory.fill(vector, 0, 8 * size);
  set(vector, index, 1);
  solve(lower, size, vector);
  return get(vector, index);
}

/**
 * Fits the components in place and returns chi-squared. `size` is the number of free parameters.
 * `jacobian` holds size * count f32, and `scratch` holds 2 size² + 2 size + RECORD * componentCount f64.
 */
export function fitGaussians(
  samples: usize,
  count: i32,
  components: usize,
  componentCount: i32,
  size: i32,
  limits: usize,
  residuals: usize,
  jacobian: usize,
  scratch: usize,
): f64 {
  const normal = scratch;
  const lower = normal + 8 * size * size;
  const gradient = lower + 8 * size * size;
  const step = gradient + 8 * size;
  const moved = step + 8 * size;

  let chiSquared = evaluate(samples, count, components, componentCount, residuals, jacobian);
  let damping: f64 = 1e-3;
  let improved = true;
  let settled = false;
  for (let steps = 0; ; steps++) {
    for (let i = 0; improved && i < size; i++) {
      set(gradient, i, dot(floatAt(jacobian, i * count), residuals, count));
      for (let j = 0; i % 3 === 0 && j <= i; j += 3) fillBlock(jacobian, count, i, j, normal, size);
    }
    if (settled || steps === MOST_STEPS || damping > 1e6) break;
    improved = factor(normal, size, damping, lower);
    if (improved) {
      memory.copy(step, gradient, 8 * size);
      solve(lower, size, step);
      takeStep(components, componentCount, step, limits, moved);
      const next = evaluate(samples, count, moved, componentCount, residuals, jacobian);
      improved = next <= chiSquared;
      // Far below the change of 1 that a parameter's own error makes. A heavily damped step is small for another reason.
      settled = damping < 1 && Math.abs(chiSquared - next) < 0.01 + 1e-4 * chiSquared;
      if (improved) {
        chiSquared = next;
        memory.copy(components, moved, 8 * RECORD * componentCount);
      }
    }
    damping = improved ? max(damping / 5, 1e-6) : damping * 8;
  }
  if (!improved) evaluate(samples, count, components, componentCount, residuals, jacobian);

  const invertible = factor(normal, size, 1e-6, lower);
  for (let first = 0, parameter = 0; first < componentCount * RECORD; first += RECORD) {
    const amplitude = inverseDiagonal(lower, size, parameter, step);
    const position =
      inverseDiagonal(lower, size, parameter + 1, step) + inverseDiagonal(lower, size, parameter + 2, step);
    set(components, first + AMPLITUDE_VARIANCE, invertible ? amplitude : f64.POSITIVE_INFINITY);
    set(components, first + POSITION_VARIANCE, invertible ? position : f64.POSITIVE_INFINITY);
    parameter += get(components, first + FREE_COUNT) as i32;
  }
  return chiSquared;
}
