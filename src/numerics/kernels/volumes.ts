// Cubes of floats, with x fastest and the origin at sample side / 2.
import { bell, floatAt, sumLanes } from './lanes';

const TERMS = 5;

/** 1 - r He2 / 2 + r² He4 / 8 - r³ He6 / 48, for Hermite's polynomials of the root of `square`. */
function sharpening(square: v128, r: f32): v128 {
  const third = (r * r * r) / 48;
  const cubic = f32x4.add(f32x4.mul(square, f32x4.splat(-third)), f32x4.splat((r * r) / 8 + 15 * third));
  const quadratic = f32x4.sub(f32x4.mul(cubic, square), f32x4.splat(r / 2 + 0.75 * r * r + 45 * third));
  return f32x4.add(f32x4.mul(quadratic, square), f32x4.splat(1 + r / 2 + 0.375 * r * r + 15 * third));
}

/**
 * Adds blobs of 14 floats: x, y, z and reach in samples from the corner, then five pairs of a Gaussian's height and
 * 1 / sigma². Of sigma², `blur` is taken out again to the third order. `tables` has room for 15 lines of `side` + 4. Rows may be written up to 3 samples further, unchanged.
 */
export function addBlobs(cube: usize, side: i32, blobs: usize, count: i32, blur: f32, tables: usize): void {
  const line = ((side + 4) as usize) << 2;
  for (let index = 0; index < count; index++) {
    const blob = floatAt(blobs, 14 * index);
    const centre = v128.load(blob);
    const reach = load<f32>(blob, 12);
    const firsts = f32x4.pmax(f32x4.ceil(f32x4.sub(centre, f32x4.splat(reach))), f32x4.splat(0));
    const lasts = f32x4.pmin(f32x4.floor(f32x4.add(centre, f32x4.splat(reach))), f32x4.splat((side - 1) as f32));
    for (let axis = 0; axis < 3; axis++) {
      const middle = load<f32>(floatAt(blob, axis));
      const first = max<f32>(ceil(middle - reach), 0);
      const last = min<f32>(floor(middle + reach), (side - 1) as f32);
      for (let i = 0; first + (i as f32) <= last; i += 4) {
        const places = f32x4.add(f32x4.splat(first + (i as f32)), f32x4(0, 1, 2, 3));
        const offsets = f32x4.sub(places, f32x4.splat(middle));
        const squares = f32x4.mul(offsets, offsets);
        for (let term = 0; term < TERMS; term++) {
          const pair = floatAt(blob, 4 + 2 * term);
          // Beyond 6 sigma nothing is lost, and the product of three tails would be a slow subnormal number.
          const spread = f32x4.mul(squares, v128.load32_splat(pair, 4));
          const kept = v128.and(f32x4.le(places, f32x4.splat(last)), f32x4.lt(spread, f32x4.splat(36)));
          const shape = f32x4.mul(
            inline.always(bell(spread)),
            inline.always(sharpening(spread, blur * load<f32>(pair, 4))),
          );
          const value = f32x4.mul(shape, axis ? f32x4.splat(1) : v128.load32_splat(pair));
          v128.store(floatAt(tables + ((axis * TERMS + term) as usize) * line, i), v128.and(value, kept));
        }
      }
    }
    const x0 = f32x4.extract_lane(firsts, 0) as i32;
    const y0 = f32x4.extract_lane(firsts, 1) as i32;
    const z0 = f32x4.extract_lane(firsts, 2) as i32;
    const width = (f32x4.extract_lane(lasts, 0) as i32) - x0 + 1;
    for (let z = z0; z <= (f32x4.extract_lane(lasts, 2) as i32); z++)
      for (let y = y0; y <= (f32x4.extract_lane(lasts, 1) as i32); y++) {
        const dy = (y as f32) - load<f32>(blob, 4);
        const dz = (z as f32) - load<f32>(blob, 8);
        if (dy * dy + dz * dz > reach * reach) continue;
        const alongY = floatAt(tables + 5 * line, y - y0);
        const alongZ = floatAt(tables + 10 * line, z - z0);
        const w0 = f32x4.splat(load<f32>(alongY) * load<f32>(alongZ));
        const w1 = f32x4.splat(load<f32>(alongY + line) * load<f32>(alongZ + line));
        const w2 = f32x4.splat(load<f32>(alongY + 2 * line) * load<f32>(alongZ + 2 * line));
        const w3 = f32x4.splat(load<f32>(alongY + 3 * line) * load<f32>(alongZ + 3 * line));
        const w4 = f32x4.splat(load<f32>(alongY + 4 * line) * load<f32>(alongZ + 4 * line));
        const row = floatAt(cube, (z * side + y) * side + x0);
        for (let x = 0; x < width; x += 4) {
          const at = floatAt(tables, x);
          let sum = f32x4.add(f32x4.mul(w0, v128.load(at)), f32x4.mul(w1, v128.load(at + line)));
          sum = f32x4.add(
            sum,
            f32x4.add(f32x4.mul(w2, v128.load(at + 2 * line)), f32x4.mul(w3, v128.load(at + 3 * line))),
          );
          sum = f32x4.add(sum, f32x4.mul(w4, v128.load(at + 4 * line)));
          v128.store(floatAt(row, x), f32x4.add(v128.load(floatAt(row, x)), sum));
        }
      }
  }
}

/** Catmull and Rom's weights of the four samples around a point. */
function cubicWeights(share: f32): v128 {
  const t = f32x4.splat(share);
  const inner = f32x4.add(f32x4.mul(f32x4(-0.5, 1.5, -1.5, 0.5), t), f32x4(1, -2.5, 2, -0.5));
  return f32x4.add(f32x4.mul(f32x4.add(f32x4.mul(inner, t), f32x4(-0.5, 0, 0.5, 0)), t), f32x4(0, 1, 0, 0));
}

function weighRows(first: usize, step: usize, weights: v128): v128 {
  const a = f32x4.mul(v128.load(first), v128.shuffle<f32>(weights, weights, 0, 0, 0, 0));
  const b = f32x4.mul(v128.load(first + step), v128.shuffle<f32>(weights, weights, 1, 1, 1, 1));
  const c = f32x4.mul(v128.load(first + 2 * step), v128.shuffle<f32>(weights, weights, 2, 2, 2, 2));
  const d = f32x4.mul(v128.load(first + 3 * step), v128.shuffle<f32>(weights, weights, 3, 3, 3, 3));
  return f32x4.add(f32x4.add(a, b), f32x4.add(c, d));
}

/**
 * Samples a grid along a line, tricubically. Near its faces the nearest sample counts, and outside it `fill`. The line
 * starts at x, y, z from the corner.
 */
export function sampleLine(
  grid: usize,
  nx: i32,
  ny: i32,
  nz: i32,
  line: usize,
  count: i32,
  x: f32,
  y: f32,
  z: f32,
  dx: f32,
  dy: f32,
  dz: f32,
  fill: f32,
): void {
  const rowBytes = (nx as usize) << 2;
  const planeBytes = rowBytes * (ny as usize);
  for (let i = 0; i < count; i++) {
    const px = x + (i as f32) * dx;
    const py = y + (i as f32) * dy;
    const pz = z + (i as f32) * dz;
    const ix = floor(px) as i32;
    const iy = floor(py) as i32;
    const iz = floor(pz) as i32;
    let value = fill;
    if (ix >= 1 && iy >= 1 && iz >= 1 && ix < nx - 2 && iy < ny - 2 && iz < nz - 2) {
      const first = floatAt(grid, ((iz - 1) * ny + iy - 1) * nx + ix - 1);
      const wy = inline.always(cubicWeights(py - (iy as f32)));
      const wz = inline.always(cubicWeights(pz - (iz as f32)));
      const a = f32x4.mul(inline.always(weighRows(first, rowBytes, wy)), v128.shuffle<f32>(wz, wz, 0, 0, 0, 0));
      const b = f32x4.mul(
        inline.always(weighRows(first + planeBytes, rowBytes, wy)),
        v128.shuffle<f32>(wz, wz, 1, 1, 1, 1),
      );
      const c = f32x4.mul(
        inline.always(weighRows(first + 2 * planeBytes, rowBytes, wy)),
        v128.shuffle<f32>(wz, wz, 2, 2, 2, 2),
      );
      const d = f32x4.mul(
        inline.always(weighRows(first + 3 * planeBytes, rowBytes, wy)),
        v128.shuffle<f32>(wz, wz, 3, 3, 3, 3),
      );
      const lanes = f32x4.mul(
        f32x4.add(f32x4.add(a, b), f32x4.add(c, d)),
        inline.always(cubicWeights(px - (ix as f32))),
      );
      value = inline.always(sumLanes(lanes)) as f32;
    } else {
      const cx = nearest(px) as u32;
      const cy = nearest(py) as u32;
      const cz = nearest(pz) as u32;
      if (min(px, min(py, pz)) > -0.5 && cx < (nx as u32) && cy < (ny as u32) && cz < (nz as u32))
        value = load<f32>(floatAt(grid, (cz * ny + cy) * nx + cx));
    }
    store<f32>(floatAt(line, i), value);
  }
}

/** target = target * keep + source * add + offset. Exactly `count` values are written. */
export function mixFloats(target: usize, source: usize, count: i32, keep: f32, add: f32, offset: f32): void {
  let i = 0;
  for (; i + 4 <= count; i += 4) {
    const sum = f32x4.add(
      f32x4.mul(v128.load(floatAt(target, i)), f32x4.splat(keep)),
      f32x4.mul(v128.load(floatAt(source, i)), f32x4.splat(add)),
    );
    v128.store(floatAt(target, i), f32x4.add(sum, f32x4.splat(offset)));
  }
  for (; i < count; i++)
    store<f32>(floatAt(target, i), load<f32>(floatAt(target, i)) * keep + load<f32>(floatAt(source, i)) * add + offset);
}

/** target = source * weights * scale. May write 3 floats past the end. */
export function weighFloats(target: usize, source: usize, weights: usize, count: i32, scale: f32): void {
  for (let i = 0; i < count; i += 4) {
    const weighted = f32x4.mul(v128.load(floatAt(source, i)), v128.load(floatAt(weights, i)));
    v128.store(floatAt(target, i), f32x4.mul(weighted, f32x4.splat(scale)));
  }
}

/** The sum of (a - aMean) (b - bMean), in doubles. */
export function sumCentred(a: usize, b: usize, count: i32, aMean: f64, bMean: f64): f64 {
  let sums = f64x2.splat(0);
  let i = 0;
  for (; i + 2 <= count; i += 2) {
    const first = f64x2.sub(f64x2.promote_low_f32x4(v128.load64_zero(floatAt(a, i))), f64x2.splat(aMean));
    const second = f64x2.sub(f64x2.promote_low_f32x4(v128.load64_zero(floatAt(b, i))), f64x2.splat(bMean));
    sums = f64x2.add(sums, f64x2.mul(first, second));
  }
  const last = i < count ? (load<f32>(floatAt(a, i)) - aMean) * (load<f32>(floatAt(b, i)) - bMean) : 0;
  return f64x2.extract_lane(sums, 0) + f64x2.extract_lane(sums, 1) + last;
}

export function sumFloats(values: usize, count: i32): f64 {
  let sums = f64x2.splat(0);
  let i = 0;
  for (; i + 4 <= count; i += 4) {
    const low = f64x2.promote_low_f32x4(v128.load64_zero(floatAt(values, i)));
    sums = f64x2.add(sums, f64x2.add(low, f64x2.promote_low_f32x4(v128.load64_zero(floatAt(values, i), 8))));
  }
  let sum = f64x2.extract_lane(sums, 0) + f64x2.extract_lane(sums, 1);
  for (; i < count; i++) sum += load<f32>(floatAt(values, i));
  return sum;
}

/** The largest of the values times `sign`. */
export function mostOf(values: usize, count: i32, sign: f32): f32 {
  let lanes = f32x4.splat(-Infinity);
  let i = 0;
  for (; i + 4 <= count; i += 4) lanes = f32x4.pmax(lanes, f32x4.mul(v128.load(floatAt(values, i)), f32x4.splat(sign)));
  lanes = f32x4.pmax(lanes, v128.shuffle<f32>(lanes, lanes, 2, 3, 0, 1));
  let most = max(f32x4.extract_lane(lanes, 0), f32x4.extract_lane(lanes, 1));
  for (; i < count; i++) most = max(most, load<f32>(floatAt(values, i)) * sign);
  return most;
}
