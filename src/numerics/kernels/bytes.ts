import { floatAt } from './lanes';

function swapLanes(lanes: v128): v128 {
  return i8x16.shuffle(lanes, lanes, 3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12);
}

function storedValue(source: usize, index: usize, bits: i32): f64 {
  if (bits === -64) return reinterpret<f64>(bswap<u64>(load<u64>(source + 8 * index)));
  if (bits === 16) return bswap<i16>(load<i16>(source + 2 * index)) as f64;
  if (bits === 32) return bswap<i32>(load<i32>(source + 4 * index)) as f64;
  if (bits === 64) return bswap<i64>(load<i64>(source + 8 * index)) as f64;
  return load<u8>(source + index) as f64;
}

/** Negative `bits` means floating point. Infinities and `blank` become NaN. May write 3 floats past the end. */
export function decodeBigEndian(
  source: usize,
  target: usize,
  count: i32,
  bits: i32,
  scale: f64,
  zero: f64,
  blank: f64,
): void {
  if (bits === -32) {
    for (let i = 0; i < count; i += 4) {
      const stored = swapLanes(v128.load(floatAt(source, i)));
      const value = f32x4.add(f32x4.mul(stored, f32x4.splat(scale as f32)), f32x4.splat(zero as f32));
      v128.store(floatAt(target, i), f32x4.add(value, f32x4.sub(value, value)));
    }
    return;
  }
  for (let i = 0; i < count; i++) {
    const stored = storedValue(source, i, bits);
    const value = (stored * scale + zero) as f32;
    store<f32>(floatAt(target, i), stored === blank || !isFinite(value) ? f32.NaN : value);
  }
}

/** Every NaN gets the same bits, which otherwise vary with the processor. May write 3 floats past the end. */
export function encodeBigEndian(source: usize, target: usize, count: i32): void {
  for (let i = 0; i < count; i += 4) {
    const value = v128.load(floatAt(source, i));
    v128.store(floatAt(target, i), swapLanes(v128.bitselect(value, i32x4.splat(0x7fc00000), f32x4.eq(value, value))));
  }
}

/** Sets every run of at least `least` equal values to NaN. */
export function blankConstantRuns(row: usize, count: i32, least: i32): void {
  // Any such run holds two neighbouring probes.
  const step = least >> 1;
  for (let probe = 0; probe + step < count; probe += step) {
    const value = load<f32>(floatAt(row, probe));
    if (value !== load<f32>(floatAt(row, probe + step))) continue;
    let start = probe;
    let end = probe;
    while (start > 0 && load<f32>(floatAt(row, start - 1)) === value) start--;
    while (end < count && load<f32>(floatAt(row, end)) === value) end++;
    if (end - start >= least) for (let i = start; i < end; i++) store<f32>(floatAt(row, i), f32.NaN);
  }
}
