import { floatAt } from './lanes';

/** Fills the gap of at most `longest` NaN that ends just before `pixel`, by a straight line between its two ends. */
function bridgeGap(source: usize, target: usize, pixel: i32, step: i32, longest: i32): void {
  let length = 1;
  while (length <= longest && isNaN(load<f32>(floatAt(source, pixel - (length + 1) * step)))) length++;
  if (length > longest) return;
  const end = load<f32>(floatAt(source, pixel));
  const slope = (load<f32>(floatAt(source, pixel - (length + 1) * step)) - end) / ((length + 1) as f32);
  for (let back = 1; back <= length; back++) {
    const address = floatAt(target, pixel - back * step);
    const value = end + slope * (back as f32);
    // Where a row and a column both bridge a pixel, the higher wins, so the order does not matter.
    if (!(load<f32>(address) > value)) store<f32>(address, value);
  }
}

/** Bridges short gaps along rows and columns into `target`, a copy of `source`.  */
export function bridgeGaps(source: usize, target: usize, width: i32, height: i32, stride: i32, longest: i32): void {
  for (let y = 1; y < height; y++) {
    for (let x = 0; x < width; x += 4) {
      const here = v128.load(floatAt(source, y * stride + x));
      const left = v128.load(floatAt(source, y * stride + x - 1));
      const above = v128.load(floatAt(source, y * stride + x - stride));
      if (i32x4.all_true(v128.and(f32x4.eq(left, left), f32x4.eq(above, above)))) continue;
      for (let alongRow = 0; alongRow < 2; alongRow++) {
        const step = alongRow ? 1 : stride;
        const before = alongRow ? left : above;
        for (
          let ends = i32x4.bitmask(v128.andnot(f32x4.eq(here, here), f32x4.eq(before, before)));
          ends;
          ends &= ends - 1
        ) {
          const column = x + ctz(ends);
          if (column < width)
            bridgeGap(source, target, y * stride + column, step, min(longest, (alongRow ? column : y) - 1));
        }
      }
    }
  }
}
