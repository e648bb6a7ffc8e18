// Work on a list of pixels, each an index into a plane.
import { floatAt } from './lanes';

function valueOfPixel(plane: usize, pixels: usize, index: i32): f32 {
  return load<f32>(floatAt(plane, load<i32>(floatAt(pixels, index))));
}

/** The mean of the values, or of their squares, leaving out NaN. */
export function meanMoment(plane: usize, pixels: usize, count: i32, squared: bool): f64 {
  let sum: f64 = 0;
  let valid = 0;
  for (let index = 0; index < count; index++) {
    const value = valueOfPixel(plane, pixels, index) as f64;
    if (isNaN(value)) continue;
    valid++;
    sum += squared ? value * value : value;
  }
  return sum / valid;
}

export function countAbove(plane: usize, pixels: usize, count: i32, threshold: f32): i32 {
  let above = 0;
  for (let index = 0; index < count; index++) above += i32(valueOfPixel(plane, pixels, index) > threshold);
  return above;
}

/**
 * Fills the four rows of samples that `fitGaussians` takes, each `padded` long and 0 for a blank.
 * Offsets from the pixel `origin` go
 * through the matrix m, and values are in units of `unit`. `extent` gets the least x, y and the most x, y as f32.
 */
export function gatherSamples(
  values: usize,
  sigmas: usize,
  stride: i32,
  pixels: usize,
  count: i32,
  origin: i32,
  m0: f32,
  m1: f32,
  m2: f32,
  m3: f32,
  unit: f32,
  samples: usize,
  padded: i32,
  extent: usize,
): void {
  let negatedLeastAndMost = f32x4.splat(0);
  for (let index = 0; index < count; index++) {
    const pixel = load<i32>(floatAt(pixels, index));
    const dx = ((pixel % stride) - (origin % stride)) as f32;
    const dy = (pixel / stride - origin / stride) as f32;
    const x = m0 * dx + m1 * dy;
    const y = m2 * dx + m3 * dy;
    if (isNaN(load<f32>(floatAt(values, pixel)))) continue;
    store<f32>(floatAt(samples, index), x);
    store<f32>(floatAt(samples, padded + index), y);
    store<f32>(floatAt(samples, 2 * padded + index), load<f32>(floatAt(values, pixel)) / unit);
    store<f32>(floatAt(samples, 3 * padded + index), unit / load<f32>(floatAt(sigmas, pixel)));
    negatedLeastAndMost = f32x4.pmax(negatedLeastAndMost, f32x4(-x, -y, x, y));
  }
  v128.store(extent, f32x4.mul(negatedLeastAndMost, f32x4(-1, -1, 1, 1)));
}

/** The sample whose residual is highest, above `least` in its own sigmas too, and above `leastShare` of its value; or -1. */
export function highestResidual(samples: usize, padded: i32, residuals: usize, least: f32, leastShare: f32): i32 {
  let highest = -1;
  let height = least;
  for (let index = 0; index < padded; index++) {
    const weighted = load<f32>(floatAt(residuals, index));
    if (!(weighted > least)) continue;
    const residual = weighted / load<f32>(floatAt(samples, 3 * padded + index));
    if (residual <= height || residual <= leastShare * load<f32>(floatAt(samples, 2 * padded + index))) continue;
    highest = index;
    height = residual;
  }
  return highest;
}
