// Tile compression as in section 10 of the FITS standard, version 4.0.
import { floatAt } from './lanes';

const DITHER_COUNT = 10000;
const DITHERED_ZERO = -2147483646;

/** The bits from `position` on, at the top of a word. At least 57 of them are valid. */
function bitsAt(source: usize, position: u64): u64 {
  return bswap<u64>(load<u64>(source + ((position >> 3) as usize))) << (position & 7);
}

function topBits(word: u64, count: i32): u32 {
  return ((word >> 1) >> (63 - count)) as u32;
}

/** Decodes `count` integers of `width` bytes each into big-endian ones. False if the source ends too soon. */
export function decodeRice(source: usize, sourceBytes: i32, target: usize, count: i32, width: i32, block: i32): bool {
  const valueBits = 8 * width;
  const codeBits = 3 + (width >> 1);
  const verbatim = width === 4 ? 25 : valueBits - 2;
  const end = (sourceBytes as u64) << 3;
  let value = topBits(bitsAt(source, 0), valueBits);
  let position = valueBits as u64;
  let lowBits = 0;
  for (let index = 0, left = 0; index < count; index++, left--) {
    if (position > end) return false;
    if (left === 0) {
      lowBits = (topBits(bitsAt(source, position), codeBits) as i32) - 1;
      position += codeBits;
      left = block;
    }
    let folded: u32 = 0;
    if (lowBits === verbatim) {
      folded = topBits(bitsAt(source, position), valueBits);
      position += valueBits;
    } else if (lowBits >= 0) {
      const start = position;
      while (position <= end && bitsAt(source, position) >> 32 === 0) position += 32;
      if (position > end) return false;
      position += clz(bitsAt(source, position)) + 1;
      folded = (((position - start - 1) as u32) << lowBits) | topBits(bitsAt(source, position), lowBits);
      position += lowBits;
    }
    value += (folded >> 1) ^ (0 - (folded & 1));
    store<u32>(target + index * width, bswap<u32>(value << (32 - valueBits)));
  }
  return position <= end;
}

/** Undoes the ordering that puts every value's first byte before any second one. */
export function unshuffleBytes(source: usize, target: usize, count: i32, width: i32): void {
  for (let byte = 0; byte < width; byte++) {
    for (let index = 0; index < count; index++)
      store<u8>(target + index * width + byte, load<u8>(source + byte * count + index));
  }
}

/** The standard's table of offsets, from the Park and Miller generator. */
export function fillDithers(dithers: usize): void {
  let state: u64 = 1;
  for (let index = 0; index < DITHER_COUNT; index++) {
    state = (state * 16807) % 2147483647;
    store<f32>(floatAt(dithers, index), ((state as f64) / 2147483647) as f32);
  }
}

function firstDither(dithers: usize, seed: i32): i32 {
  return (load<f32>(floatAt(dithers, seed % DITHER_COUNT)) * 500) as i32;
}

/** Turns big-endian 32-bit integers back into the floats that were dithered and rounded to them. */
export function undither(
  source: usize,
  target: usize,
  count: i32,
  scale: f64,
  zero: f64,
  blank: f64,
  keepsZeros: bool,
  dithers: usize,
  firstSeed: i32,
): void {
  let seed = firstSeed;
  for (let index = 0, next = firstDither(dithers, seed); index < count; index++) {
    const stored = bswap<i32>(load<i32>(floatAt(source, index)));
    let value = (((stored as f64) - load<f32>(floatAt(dithers, next)) + 0.5) * scale + zero) as f32;
    if (keepsZeros && stored === DITHERED_ZERO) value = 0;
    store<f32>(floatAt(target, index), (stored as f64) === blank ? f32.NaN : value);
    if (++next === DITHER_COUNT) next = firstDither(dithers, ++seed);
  }
}
