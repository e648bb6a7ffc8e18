import { floatAt } from './lanes';

/** One step of Horner's rule. */
function horner(sum: v128, x: v128, coefficient: f32): v128 {
  return f32x4.add(f32x4.mul(sum, x), f32x4.splat(coefficient));
}

/** The 32-bit finaliser of MurmurHash3. */
function mix(input: v128): v128 {
  let bits = i32x4.mul(v128.xor(input, i32x4.shr_u(input, 16)), i32x4.splat(0x85ebca6b));
  bits = i32x4.mul(v128.xor(bits, i32x4.shr_u(bits, 13)), i32x4.splat(0xc2b2ae35));
  return v128.xor(bits, i32x4.shr_u(bits, 16));
}

/** Uniform on (0, 1], in steps of 2^-31: fine enough for the tail to reach 6.6 sigma. */
function uniform(bits: v128): v128 {
  return f32x4.mul(
    f32x4.add(f32x4.convert_i32x4_s(i32x4.shr_u(bits, 1)), f32x4.splat(0.5)),
    f32x4.splat(1.0 / 2147483648.0),
  );
}

function naturalLog(x: v128): v128 {
  // Splits x into 2^exponent times a mantissa between sqrt(1/2) and sqrt(2), where the series of atanh is short.
  const exponent = i32x4.shr_s(i32x4.sub(x, i32x4.splat(0x3f3504f3)), 23);
  const mantissa = i32x4.sub(x, i32x4.shl(exponent, 23));
  const ratio = f32x4.div(f32x4.sub(mantissa, f32x4.splat(1)), f32x4.add(mantissa, f32x4.splat(1)));
  const square = f32x4.mul(ratio, ratio);
  const series = horner(horner(horner(f32x4.splat(2.0 / 7), square, 2.0 / 5), square, 2.0 / 3), square, 2);
  return f32x4.add(f32x4.mul(series, ratio), f32x4.mul(f32x4.convert_i32x4_s(exponent), f32x4.splat(Mathf.LN2)));
}

/** Its series, from the ninth power down. V8 would rebuild a vector constant at each use, which takes longer than loading it. */
const SINE = memory.data<f32>([1.0 / 362880, -1.0 / 5040, 1.0 / 120, -1.0 / 6, 1]);

/** The sine of an angle within a quarter turn of 0. */
export function sine(angle: v128): v128 {
  const square = f32x4.mul(angle, angle);
  let sum = f32x4.add(f32x4.mul(v128.load32_splat(SINE), square), v128.load32_splat(SINE, 4));
  sum = f32x4.add(f32x4.mul(sum, square), v128.load32_splat(SINE, 8));
  sum = f32x4.add(f32x4.mul(sum, square), v128.load32_splat(SINE, 12));
  return f32x4.mul(f32x4.add(f32x4.mul(sum, square), v128.load32_splat(SINE, 16)), angle);
}

/** Standard normal noise (Box and Muller) from a hash of each pixel's coordinates, so any window can be made alone. */
export function fillNormal(
  image: usize,
  stride: i32,
  height: i32,
  x0: i32,
  y0: i32,
  firstKey: i32,
  secondKey: i32,
): void {
  for (let y = 0; y < height; y++) {
    const radiusKey = mix(v128.xor(mix(i32x4.splat(y0 + y)), i32x4.splat(firstKey)));
    const angleKey = mix(v128.xor(radiusKey, i32x4.splat(secondKey)));
    for (let x = 0; x < stride; x += 4) {
      const column = mix(i32x4.add(i32x4.splat(x0 + x + secondKey), i32x4(0, 1, 2, 3)));
      const radius = f32x4.sqrt(f32x4.mul(naturalLog(uniform(mix(i32x4.add(column, radiusKey)))), f32x4.splat(-2)));
      const angle = f32x4.mul(
        f32x4.sub(uniform(mix(v128.xor(column, angleKey))), f32x4.splat(0.5)),
        f32x4.splat(Mathf.PI),
      );
      v128.store(floatAt(image, y * stride + x), f32x4.mul(radius, sine(angle)));
    }
  }
}
