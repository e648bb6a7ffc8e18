// Runs of pixels, four integers each: y, first x, the x after the last, and 1 if it holds a seed.
import { findRoot, floatAt, intAt, setInt } from './lanes';

const RUN = 4;
/** A region's record: x0, y0, x1, y1, its number of pixels, whether it holds a seed, and its number of runs. */
const REGION = 7;

/** Writes the runs of pixels at or above `threshold`, and returns how many there are. */
export function findRuns(
  image: usize,
  stride: i32,
  width: i32,
  height: i32,
  x0: i32,
  y0: i32,
  threshold: f32,
  seedThreshold: f32,
  runs: usize,
): i32 {
  const limit = f32x4.splat(threshold);
  let count = 0;
  for (let y = 0; y < height; y++) {
    const row = floatAt(image, y * stride);
    for (let x = 0; x < width; x += 4) {
      const above = i32x4.bitmask(f32x4.ge(v128.load(floatAt(row, x)), limit));
      if (!above) continue;
      const start = x + ctz(above);
      let seeded = 0;
      for (x = start; x < width && load<f32>(floatAt(row, x)) >= threshold; x++)
        seeded |= i32(load<f32>(floatAt(row, x)) >= seedThreshold);
      if (x > start) v128.store(floatAt(runs, RUN * count++), i32x4(y0 + y, x0 + start, x0 + x, seeded));
      x -= 3;
    }
  }
  return count;
}

/**
 * Sorts runs by row, keeping their order within each, and joins those that meet. Returns how many remain.
 * `starts` holds a zero for each row from `firstRow`, and one more.
 */
export function mergeRuns(runs: usize, count: i32, firstRow: i32, rows: i32, starts: usize, merged: usize): i32 {
  for (let run = 0; run < count; run++) {
    const next = intAt(runs, RUN * run) - firstRow + 1;
    setInt(starts, next, intAt(starts, next) + 1);
  }
  for (let row = 1; row < rows; row++) setInt(starts, row, intAt(starts, row) + intAt(starts, row - 1));
  for (let run = 0; run < count; run++) {
    const row = intAt(runs, RUN * run) - firstRow;
    v128.store(floatAt(merged, RUN * intAt(starts, row)), v128.load(floatAt(runs, RUN * run)));
    setInt(starts, row, intAt(starts, row) + 1);
  }
  let last = 0;
  for (let run = RUN; run < RUN * count; run += RUN) {
    if (intAt(merged, last) === intAt(merged, run) && intAt(merged, last + 2) === intAt(merged, run + 1)) {
      setInt(merged, last + 2, intAt(merged, run + 2));
      setInt(merged, last + 3, intAt(merged, last + 3) | intAt(merged, run + 3));
    } else {
      last += RUN;
      v128.store(floatAt(merged, last), v128.load(floatAt(merged, run)));
    }
  }
  return min(count, last / RUN + 1);
}

/** Gives each run, in reading order, the number of its region, and each region a record. Returns their count. */
export function labelRuns(runs: usize, count: i32, labels: usize, regions: usize): i32 {
  for (let run = 0, above = 0; run < count; run++) {
    setInt(labels, run, run);
    const rowAbove = intAt(runs, RUN * run) - 1;
    while (
      intAt(runs, RUN * above) < rowAbove ||
      (intAt(runs, RUN * above) === rowAbove && intAt(runs, RUN * above + 2) < intAt(runs, RUN * run + 1))
    )
      above++;
    for (
      let other = above;
      intAt(runs, RUN * other) === rowAbove && intAt(runs, RUN * other + 1) <= intAt(runs, RUN * run + 2);
      other++
    ) {
      const first = findRoot(labels, run);
      const second = findRoot(labels, other);
      setInt(labels, max(first, second), min(first, second));
    }
  }

  let regionCount = 0;
  for (let run = 0; run < count; run++) {
    const y = intAt(runs, RUN * run);
    const start = intAt(runs, RUN * run + 1);
    const end = intAt(runs, RUN * run + 2);
    // A run's parent comes before it, and so already holds its final label.
    const isFirst = intAt(labels, run) === run;
    setInt(labels, run, isFirst ? regionCount++ : intAt(labels, intAt(labels, run)));
    const region = floatAt(regions, REGION * intAt(labels, run));
    if (isFirst) {
      v128.store(region, i32x4(start, y, end, 0));
      v128.store(floatAt(region, 3), i32x4.splat(0));
    }
    setInt(region, 0, min(intAt(region, 0), start));
    setInt(region, 2, max(intAt(region, 2), end));
    setInt(region, 3, y + 1);
    setInt(region, 4, intAt(region, 4) + end - start);
    setInt(region, 5, intAt(region, 5) | intAt(runs, RUN * run + 3));
    setInt(region, 6, intAt(region, 6) + 1);
  }
  return regionCount;
}

/** Copies each run to the place that its label gives in `places`, which then moves on. A place of -1 drops it. */
export function placeRuns(runs: usize, count: i32, labels: usize, places: usize, target: usize): void {
  for (let run = 0; run < count; run++) {
    const place = intAt(places, intAt(labels, run));
    if (place < 0) continue;
    v128.store(floatAt(target, RUN * place), v128.load(floatAt(runs, RUN * run)));
    setInt(places, intAt(labels, run), place + 1);
  }
}

/** Keeps, in place, the runs of regions that hold a seed and `leastPixels`, or touch the edge of the box. Returns their count. */
export function dropSeedless(
  runs: usize,
  count: i32,
  labels: usize,
  regions: usize,
  leastPixels: i32,
  x0: i32,
  y0: i32,
  x1: i32,
  y1: i32,
): i32 {
  let kept = 0;
  for (let run = 0; run < count; run++) {
    const region = floatAt(regions, REGION * intAt(labels, run));
    if (
      (intAt(region, 5) && intAt(region, 4) >= leastPixels) ||
      v128.any_true(i32x4.eq(v128.load(region), i32x4(x0, y0, x1, y1)))
    )
      v128.store(floatAt(runs, RUN * kept++), v128.load(floatAt(runs, RUN * run)));
  }
  return kept;
}

/** Lists the pixels of runs, in a plane whose corner is (x0, y0). */
export function listPixels(runs: usize, runCount: i32, x0: i32, y0: i32, stride: i32, pixels: usize): void {
  for (let run = 0, count = 0; run < RUN * runCount; run += RUN) {
    for (let x = intAt(runs, run + 1); x < intAt(runs, run + 2); x++)
      setInt(pixels, count++, (intAt(runs, run) - y0) * stride + x - x0);
  }
}
