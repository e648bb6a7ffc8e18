import { floatAt } from './lanes';

function swapLanes(lanes: v128): v128 {
  return i8x16.shuffle(lanes, lanes, 3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12);
}

function storedValue(address: usize, bits: i32): f64 {
  if (bits === -32) return reinterpret<f32>(bswap<u32>(load<u32>(address)));
  if (bits === -64) return reinterpret<f64>(bswap<u64>(load<u64>(address)));
  if (bits === 16) return bswap<i16>(load<i16>(address)) as f64;
  if (bits === 32) return bswap<i32>(load<i32>(address)) as f64;
  if (bits === 64) return bswap<i64>(load<i64>(address)) as f64;
  return load<u8>(address) as f64;
}

function gatherLanes(address: usize, step: usize): v128 {
  const two = v128.load32_lane(address + step, v128.load32_zero(address), 1);
  return v128.load32_lane(address + 3 * step, v128.load32_lane(address + 2 * step, two, 2), 3);
}

/**
 * Decodes values that lie `step` bytes apart, and returns whether any is NaN. Negative `bits` means floating point.
 * Infinities and `blank` become NaN.
 */
export function decodeBigEndian(
  source: usize,
  step: usize,
  target: usize,
  count: i32,
  bits: i32,
  scale: f64,
  zero: f64,
  blank: f64,
): bool {
  const scales = f32x4.splat(scale as f32);
  const zeros = f32x4.splat(zero as f32);
  let blanks = f32x4.splat(0);
  let address = source;
  let i = 0;
  for (; bits === -32 && i + 4 <= count; i += 4, address += 4 * step) {
    const stored = swapLanes(step === 4 ? v128.load(address) : gatherLanes(address, step));
    const value = f32x4.add(f32x4.mul(stored, scales), zeros);
    const zeroOrNaN = f32x4.sub(value, value);
    blanks = v128.or(blanks, zeroOrNaN);
    v128.store(floatAt(target, i), f32x4.add(value, zeroOrNaN));
  }
  let anyBlank = v128.any_true(blanks);
  for (; i < count; i++, address += step) {
    const stored = storedValue(address, bits);
    // Single precision as in the lanes above, so that a value does not depend on where its window starts.
    const value = bits === -32 ? (stored as f32) * (scale as f32) + (zero as f32) : ((stored * scale + zero) as f32);
    const isBlank = stored === blank || !isFinite(value);
    anyBlank = anyBlank || isBlank;
    store<f32>(floatAt(target, i), isBlank ? f32.NaN : value);
  }
  return anyBlank;
}

/** Every NaN gets the same bits, which otherwise vary with the processor. May write 3 floats past the end. */
export function encodeBigEndian(source: usize, target: usize, count: i32): void {
  for (let i = 0; i < count; i += 4) {
    const value = v128.load(floatAt(source, i));
    v128.store(floatAt(target, i), swapLanes(v128.bitselect(value, i32x4.splat(0x7fc00000), f32x4.eq(value, value))));
  }
}

/** Sets every run of at least `least` equal values to NaN, and returns whether there was one. */
export function blankConstantRuns(row: usize, count: i32, least: i32): bool {
  let found = false;
  // Any such run holds two neighbouring probes.
  const step = least >> 1;
  for (let probe = 0; probe + step < count; probe += step) {
    const value = load<f32>(floatAt(row, probe));
    if (value !== load<f32>(floatAt(row, probe + step))) continue;
    let start = probe;
    let end = probe;
    while (start > 0 && load<f32>(floatAt(row, start - 1)) === value) start--;
    while (end < count && load<f32>(floatAt(row, end)) === value) end++;
    if (end - start < least) continue;
    for (let i = start; i < end; i++) store<f32>(floatAt(row, i), f32.NaN);
    found = true;
  }
  return found;
}

/** Sets to NaN every run of `value` that is `least` long or reaches an end, and returns whether there was one. */
export function blankValueRuns(row: usize, count: i32, value: f32, least: i32): bool {
  const values = f32x4.splat(value);
  let found = false;
  for (let x = 0; x < count; x += 4) {
    const equal = i32x4.bitmask(f32x4.eq(v128.load(floatAt(row, x)), values));
    if (!equal) continue;
    const start = x + ctz(equal);
    for (x = start; x < count && load<f32>(floatAt(row, x)) === value; ) x++;
    if (x > start && (x - start >= least || start === 0 || x === count)) {
      for (let i = start; i < x; i++) store<f32>(floatAt(row, i), f32.NaN);
      found = true;
    }
    x -= 3;
  }
  return found;
}
