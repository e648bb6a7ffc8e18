// Filters along one axis of a plane, taken as one long row: neighbours lie `step` floats apart. What they give
// within their reach of the plane's border is meaningless.
import { floatAt } from './lanes';

function pairAt(source: usize, index: i32, offset: i32): v128 {
  return f32x4.add(v128.load(floatAt(source, index - offset)), v128.load(floatAt(source, index + offset)));
}

/** Five symmetric taps. As arguments the weights stay in registers, where V8 would rebuild a constant at each turn. */
export function smoothAlong(
  source: usize,
  target: usize,
  count: i32,
  step: i32,
  centre: f32,
  near: f32,
  far: f32,
): void {
  const centres = f32x4.splat(centre);
  const nears = f32x4.splat(near);
  const fars = f32x4.splat(far);
  const one = floatAt(0, step);
  const end = floatAt(0, count - 4 * step);
  const rowBefore = source + one;
  const row = rowBefore + one;
  const rowAfter = row + one;
  const last = rowAfter + one;
  const out = target + 2 * one;
  for (let at: usize = 0; at < end; at += 16) {
    const nearSum = f32x4.mul(f32x4.add(v128.load(rowBefore + at), v128.load(rowAfter + at)), nears);
    const farSum = f32x4.mul(f32x4.add(v128.load(source + at), v128.load(last + at)), fars);
    v128.store(out + at, f32x4.add(f32x4.add(f32x4.mul(v128.load(row + at), centres), nearSum), farSum));
  }
}

/** A running median that leaves out NaN. `sorted` is scratch for one window of vectors. */
export function medianAlong(source: usize, target: usize, count: i32, step: i32, radius: i32, sorted: usize): void {
  const reach = radius * step;
  for (let i = reach; i < count - reach; i += 4) {
    let valid = i32x4.splat(0);
    for (let size = 0; size <= 2 * radius; size++) {
      const value = v128.load(floatAt(source, i - reach + size * step));
      valid = i32x4.sub(valid, f32x4.eq(value, value));
      // NaN becomes infinite, and so sorts last.
      let carried = f32x4.pmin(f32x4.splat(f32.POSITIVE_INFINITY), value);
      for (let slot = 0; slot < size; slot++) {
        const held = v128.load(sorted + 16 * slot);
        v128.store(sorted + 16 * slot, f32x4.pmin(held, carried));
        carried = f32x4.pmax(held, carried);
      }
      v128.store(sorted + 16 * size, carried);
    }
    const lowSlot = i32x4.shr_s(i32x4.sub(valid, i32x4.splat(1)), 1);
    const highSlot = i32x4.shr_s(valid, 1);
    let low = f32x4.splat(f32.NaN);
    let high = low;
    for (let slot = 0; slot <= radius; slot++) {
      const held = v128.load(sorted + 16 * slot);
      low = v128.bitselect(held, low, i32x4.eq(lowSlot, i32x4.splat(slot)));
      high = v128.bitselect(held, high, i32x4.eq(highSlot, i32x4.splat(slot)));
    }
    v128.store(floatAt(target, i), f32x4.mul(f32x4.add(low, high), f32x4.splat(0.5)));
  }
}

/** Weights that fall in a straight line from 1 at the centre to 0 at `radius` + 1. */
export function poolAlong(source: usize, target: usize, count: i32, step: i32, radius: i32): void {
  const unit = f32x4.splat(1 / ((radius + 1) as f32));
  for (let i = radius * step; i < count - radius * step; i += 4) {
    let box = v128.load(floatAt(source, i));
    let sum = box;
    for (let offset = 1; offset <= radius; offset++) {
      box = f32x4.add(box, pairAt(source, i, offset * step));
      sum = f32x4.add(sum, box);
    }
    v128.store(floatAt(target, i), f32x4.mul(sum, unit));
  }
}
