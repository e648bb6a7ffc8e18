import { floatAt } from './lanes';

/** Where a sample lies among the centres of cells. Samples are `step` pixels apart, each in the middle of its step. */
function inCells(sample: i32, step: i32, side: i32): f64 {
  return (((sample * step + (step >> 1)) as f64) + 0.5) / side - 0.5;
}

function clampIndex(index: f64, first: i32, count: i32): i32 {
  return min(max((index as i32) - first, 0), count - 1);
}

function interpolateRow(
  cells: usize,
  firstColumn: i32,
  columns: i32,
  side: i32,
  step: i32,
  x0: i32,
  width: i32,
  row: usize,
): void {
  const lanes = i32x4(0, step, 2 * step, 3 * step);
  let column = Math.floor(inCells(x0, step, side));
  for (let x = 0; x < width; column++) {
    const left = load<f32>(floatAt(cells, clampIndex(column, firstColumn, columns)));
    const slope = (load<f32>(floatAt(cells, clampIndex(column + 1, firstColumn, columns))) - left) / (side as f32);
    // Whole pixels from the cell's centre, so that the result does not depend on where the window starts.
    let within = (x0 + x) * step + (step >> 1) - (column as i32) * side - (side >> 1);
    for (; within < side && x < width; within += 4 * step, x += 4) {
      const distances = f32x4.add(f32x4.convert_i32x4_s(i32x4.add(i32x4.splat(within), lanes)), f32x4.splat(0.5));
      v128.store(floatAt(row, x), f32x4.add(f32x4.splat(left), f32x4.mul(f32x4.splat(slope), distances)));
    }
    for (; within - step >= side; within -= step) x--;
  }
}

/**
 * Bilinear interpolation between the centres of cells, held constant beyond the outermost.
 * The window's corner is the sample (x0, y0). `scratch` holds two rows of stride + 4 floats.
 */
export function interpolateCells(
  cells: usize,
  firstColumn: i32,
  firstRow: i32,
  columns: i32,
  rows: i32,
  side: i32,
  step: i32,
  x0: i32,
  y0: i32,
  image: usize,
  stride: i32,
  height: i32,
  scratch: usize,
): void {
  let lower = scratch;
  let upper = floatAt(scratch, stride + 4);
  let loadedRow = f64.NaN;
  for (let y = 0; y < height; y++) {
    const place = inCells(y0 + y, step, side);
    const row = Math.floor(place);
    for (let next = row === loadedRow ? 2 : i32(row === loadedRow + 1); next < 2; next++) {
      const spare = lower;
      lower = upper;
      upper = spare;
      const cellRow = floatAt(cells, clampIndex(row + next, firstRow, rows) * columns);
      interpolateRow(cellRow, firstColumn, columns, side, step, x0, stride, upper);
    }
    loadedRow = row;
    const share = f32x4.splat((place - row) as f32);
    const target = floatAt(image, y * stride);
    for (let x = 0; x < stride; x += 4) {
      const low = v128.load(floatAt(lower, x));
      v128.store(floatAt(target, x), f32x4.add(low, f32x4.mul(f32x4.sub(v128.load(floatAt(upper, x)), low), share)));
    }
  }
}
