export function floatAt(pointer: usize, index: i32): usize {
  return pointer + ((index as usize) << 2);
}

export function sumLanes(lanes: v128): f64 {
  const low = (f32x4.extract_lane(lanes, 0) as f64) + f32x4.extract_lane(lanes, 1);
  return low + f32x4.extract_lane(lanes, 2) + f32x4.extract_lane(lanes, 3);
}

/**
 * V8 rebuilds a vector constant at each use, which takes longer than loading it. First -log2(e) / 2; then the series of
 * 2 to the x, from its sixth power down; then 1.5 * 2^23; and last 8 sigma, squared.
 */
const BELL = memory.data<f32>([
  -0.72134752,
  1.540353e-4,
  1.3333558e-3,
  9.6181291e-3,
  5.5504109e-2,
  0.24022651,
  Mathf.LN2,
  1,
  12582912,
  64,
]);

function bellConstant(index: usize): v128 {
  return v128.load32_splat(BELL + 4 * index);
}

/** exp(-q / 2) for q >= 0, to 3e-7 of the peak. It is 0 beyond 8 sigma, which keeps slow subnormal numbers away. */
export function bell(q: v128): v128 {
  const power = f32x4.mul(q, bellConstant(0));
  const whole = f32x4.nearest(power);
  const rest = f32x4.sub(power, whole);
  let series = f32x4.add(f32x4.mul(bellConstant(1), rest), bellConstant(2));
  series = f32x4.add(f32x4.mul(f32x4.add(f32x4.mul(series, rest), bellConstant(3)), rest), bellConstant(4));
  series = f32x4.add(f32x4.mul(f32x4.add(f32x4.mul(series, rest), bellConstant(5)), rest), bellConstant(6));
  series = f32x4.add(f32x4.mul(series, rest), bellConstant(7));
  // Adding 1.5 * 2^23 leaves a whole number in the low bits, from where it shifts into the exponent.
  const exponent = i32x4.shl(f32x4.add(whole, bellConstant(8)), 23);
  return v128.and(i32x4.add(series, exponent), f32x4.lt(q, bellConstant(9)));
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
