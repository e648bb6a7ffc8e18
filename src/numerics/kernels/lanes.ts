export function floatAt(pointer: usize, index: i32): usize {
  return pointer + ((index as usize) << 2);
}

export function sumLanes(lanes: v128): f64 {
  const low = (f32x4.extract_lane(lanes, 0) as f64) + f32x4.extract_lane(lanes, 1);
  return low + f32x4.extract_lane(lanes, 2) + f32x4.extract_lane(lanes, 3);
}

/** One step of Horner's rule. */
export function horner(sum: v128, x: v128, coefficient: f32): v128 {
  return f32x4.add(f32x4.mul(sum, x), f32x4.splat(coefficient));
}

/** exp(-q / 2) for q >= 0, to 3e-7 of the peak. It is 0 beyond 8 sigma, which keeps slow subnormal numbers away. */
export function bell(q: v128): v128 {
  const power = f32x4.mul(q, f32x4.splat(-0.5 * Mathf.LOG2E));
  const whole = f32x4.nearest(power);
  const rest = f32x4.mul(f32x4.sub(power, whole), f32x4.splat(Mathf.LN2));
  let series = horner(f32x4.splat(1.0 / 720), rest, 1.0 / 120);
  series = horner(horner(series, rest, 1.0 / 24), rest, 1.0 / 6);
  series = horner(horner(horner(series, rest, 0.5), rest, 1), rest, 1);
  // Adding 1.5 * 2^23 leaves a whole number in the low bits, from where it shifts into the exponent.
  const exponent = i32x4.shl(f32x4.add(whole, f32x4.splat(12582912)), 23);
  return v128.and(i32x4.add(series, exponent), f32x4.lt(q, f32x4.splat(64)));
}

export function intAt(array: usize, index: i32): i32 {
  return load<i32>(floatAt(array, index));
}

export function setInt(array: usize, index: i32, value: i32): void {
  store<i32>(floatAt(array, index), value);
}

/** Of union-find, halving the path on the way. */
export function findRoot(parents: usize, start: i32): i32 {
  let item = start;
  for (; intAt(parents, item) !== item; item = intAt(parents, item))
    setInt(parents, item, intAt(parents, intAt(parents, item)));
  return item;
}

/** Four flag bytes as the mask of four lanes. */
export function flagLanes(flags: usize): v128 {
  return i32x4.extend_low_i16x8_s(i16x8.extend_low_i8x16_s(v128.load32_zero(flags)));
}
