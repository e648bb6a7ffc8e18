// Each kernel against the textbook formula.
import fc from 'fast-check';
import { mean, median, sampleCorrelation, standardDeviation } from 'simple-statistics';
import { expect, test } from 'vitest';
import { blurPlane, blurReachPx } from '../../src/numerics/blur.js';
import { blankConstantRuns } from '../../src/numerics/bytes.js';
import { clipCells, sumBelow, sumShieldedCells } from '../../src/numerics/cells.js';
import { medianFilterMesh, poolAcrossHoles, poolMesh, smoothPlane } from '../../src/numerics/filters.js';
import { fitGaussians, gatherSamples } from '../../src/numerics/gaussian-fit.js';
import { fromAxes, growBox, invert, quadraticForm } from '../../src/numerics/geometry.js';
import { copyOfFloats, withScratch } from '../../src/numerics/memory.js';
import { interpolator } from '../../src/numerics/mesh.js';
import { truncatedDeviation, untruncate } from '../../src/numerics/normal.js';
import { joinPixels } from '../../src/numerics/pixels.js';
import { addFiltered, addGaussian, createPlane, indexOf, normalPlane } from '../../src/numerics/plane.js';
import { watershed } from '../../src/numerics/watershed.js';

const box = (x0, y0, x1, y1) => ({ x0, y0, x1, y1 });
const points = ({ x0, y0, x1, y1 }) =>
  Array.from({ length: (x1 - x0) * (y1 - y0) }, (_, i) => [x0 + (i % (x1 - x0)), y0 + Math.floor(i / (x1 - x0))]);
const at = (plane, x, y) => plane.data[indexOf(plane, x, y)];
const bell = ({ amplitude, x, y, shape }, px, py) =>
  amplitude * Math.exp(-quadraticForm(invert(shape), px - x, py - y) / 2);
const within = (min, max) => fc.integer({ min: min * 1000, max: max * 1000 }).map((value) => value / 1000);
const shapes = fc
  .record({ majorVariance: within(4, 12), minorVariance: within(2, 4), angleRad: within(0, 3) })
  .map(fromAxes);
const gaussians = fc.record({ amplitude: within(20, 1000), x: within(-2, 2), y: within(-2, 2), shape: shapes });
const property = (...args) =>
  fc.assert(fc.property(...args.slice(0, -1), (...values) => withScratch(() => args.at(-1)(...values))));

function planeOf(area, valueAt) {
  const plane = createPlane(area, 0);
  for (const [x, y] of points(area)) plane.data[indexOf(plane, x, y)] = valueAt(x, y);
  return plane;
}

test('a Gaussian is drawn to single precision', () =>
  property(gaussians, (gaussian) => {
    const plane = createPlane(box(-9, -7, 10, 8), 0);
    addGaussian(plane, gaussian);
    const worst = Math.max(...points(plane.box).map(([x, y]) => Math.abs(at(plane, x, y) - bell(gaussian, x, y))));
    expect(worst / gaussian.amplitude).toBeLessThan(1e-6);
  }));

test('a filter is the weighted sum of its taps, with zeros outside', () => {
  const offset = fc.integer({ min: -12, max: 12 });
  property(fc.array(fc.record({ dx: offset, dy: offset, weight: within(-1, 1) })), (taps) => {
    const value = (x, y) => (x >= 0 && x < 11 && y >= 0 && y < 6 ? Math.sin(x + 3 * y) : 0);
    const result = addFiltered(createPlane(box(-2, 1, 9, 8), 0), planeOf(box(0, 0, 11, 6), value), taps);
    for (const [x, y] of points(result.box)) {
      expect(at(result, x, y)).toBeCloseTo(
        taps.reduce((sum, { dx, dy, weight }) => sum + weight * value(x + dx, y + dy), 0),
        5,
      );
    }
  });
});

test('hashed noise is standard normal into its tails, uncorrelated, and the same in any window', () =>
  withScratch(() => {
    const plane = normalPlane(box(0, 0, 1000, 1000), [1, 2]);
    const values = Array.from(plane.data);
    expect(Math.abs(mean(values))).toBeLessThan(0.004);
    expect(Math.abs(standardDeviation(values) - 1)).toBeLessThan(0.003);
    // 1,350 and 32 in a million, within four Poisson errors.
    expect(Math.abs(values.filter((value) => value > 3).length - 1350)).toBeLessThan(147);
    expect(Math.abs(values.filter((value) => value < -4).length - 32)).toBeLessThan(23);
    for (const lag of [1, 1000, 1001])
      expect(Math.abs(sampleCorrelation(values.slice(lag), values.slice(0, -lag)))).toBeLessThan(0.004);
    expect(at(normalPlane(box(17, 5, 30, 9), [1, 2]), 22, 7)).toBe(at(plane, 22, 7));
  }));

test('truncation narrows a normal distribution by the tabulated amounts', () => {
  expect(truncatedDeviation(2)).toBeCloseTo(0.879626, 6);
  expect(truncatedDeviation(3)).toBeCloseTo(0.986578, 6);
  expect(untruncate(7 * 0.986578, 21)).toBeCloseTo(7, 2);
});

test('clipping finds the noise under an offset, outliers and blanks', () =>
  withScratch(() => {
    const plane = normalPlane(box(0, 0, 400, 200), [3, 4]);
    for (const [x, y] of points(plane.box)) {
      const value = x % 20 === 0 ? 5000 : 100 + 2 * at(plane, x, y);
      plane.data[indexOf(plane, x, y)] = x >= 200 || y < 9 ? Number.NaN : value;
    }
    const { mean, deviation } = clipCells(plane, 200, 2.5, 100);
    expect(mean.values[0]).toBeCloseTo(100, 1);
    expect(deviation.values[0] / 2).toBeCloseTo(1, 1);
    expect(deviation.values[1]).toBeNaN();
  }));

test('shielded sums leave out what is near a bright pixel, even one in the next cell', () =>
  withScratch(() => {
    const value = (x, y) => (x === 7 && y === 10 ? 50 : Math.fround(Math.sin(5 * x + y * y)));
    const one = (constant) => ({ side: 8, cells: box(1, 1, 2, 2), values: Float32Array.of(constant) });
    const threshold = { side: 8, cells: box(0, 0, 3, 3), values: new Float32Array(9).fill(10) };
    const plane = planeOf(box(0, 0, 24, 24), value);
    const sums = {
      ...sumShieldedCells(plane, { centre: one(0.25), limit: one(1), threshold, radiusPx: 2 }),
      ...sumBelow(plane, one(0.25)),
    };
    const all = points(box(8, 8, 16, 16)).map(([x, y]) => ({
      d: value(x, y) - 0.25,
      near: x <= 9 && Math.abs(y - 10) <= 2,
    }));
    const [kept, below] = [all.filter(({ d, near }) => !near && Math.abs(d) <= 1), all.filter(({ d }) => d < 0)];
    const total = (items, power) => items.reduce((sum, { d }) => sum + d ** power, 0);
    const expected = {
      count: total(kept, 0),
      sum: total(kept, 1),
      squares: total(kept, 2),
      countBelow: total(below, 0),
      squaresBelow: total(below, 2),
      squaresAbove: total(all, 2) - total(below, 2),
    };
    for (const [name, sum] of Object.entries(expected)) expect(sums[name].values[0], name).toBeCloseTo(sum, 4);
  }));

test('interpolation reproduces a plane between cell centres, and is flat beyond them, on any lattice', () =>
  property(fc.integer({ min: 1, max: 20 }), (step) => {
    const cells = box(0, 0, 4, 3);
    const slope = (x, y) => 2 * Math.min(Math.max(x, 3.5), 27.5) - Math.min(Math.max(y, 3.5), 19.5);
    const values = Float32Array.from(points(cells), ([x, y]) => slope(8 * x + 3.5, 8 * y + 3.5));
    const plane = interpolator({ side: 8, cells, values }, step)(box(-9, -6, 37, 30));
    const errors = points(plane.box).map(
      ([x, y]) => at(plane, x, y) - slope(x * step + (step >> 1), y * step + (step >> 1)),
    );
    expect(Math.max(...errors.map(Math.abs))).toBeLessThan(5e-5);
  }));

test('an à trous step spreads a point into the B-spline, with holes', () =>
  withScratch(() => {
    const plane = smoothPlane(
      planeOf(box(-14, -14, 15, 15), (x, y) => (x === 0 && y === 0 ? 256 : 0)),
      3,
    );
    const tap = (offset) => [6, 4, 1][Math.abs(offset) / 3] ?? 0;
    for (const [x, y] of points(box(-8, -8, 9, 9))) expect(at(plane, x, y)).toBe(tap(x) * tap(y));
  }));

test('pooling weighs neighbours by a triangle, and fills a hole of any size from its rim', () => {
  const cells = box(0, 0, 70, 45);
  const meshOf = (valueAt) => ({ side: 4, cells, values: Float32Array.from(points(cells), ([x, y]) => valueAt(x, y)) });
  const triangle = (offset) => Math.max(0, 1 - Math.abs(offset) / 4);
  expect(
    poolMesh(
      meshOf((x, y) => +(x === 1 && y === 9)),
      3,
    ),
  ).toEqual(meshOf((x, y) => triangle(x - 1) * triangle(y - 9)));
  const rim = (x) => +(x < 3 || x > 66);
  const [count, sum] = poolAcrossHoles([meshOf(rim), meshOf((x) => rim(x) * (x < 3 ? 2 : 4))], 3, 4);
  const means = Array.from({ length: 70 }, (_, x) => sum.values[1400 + x] / count.values[1400 + x]);
  expect([means[0], means[69]]).toEqual([2, 4]);
  expect(Math.abs(means[35] - 3)).toBeLessThan(0.3);
  expect(means.filter((mean, x) => !(mean >= (means[x - 1] ?? 2) - 1e-5))).toEqual([]);
});

test('the running median leaves out NaN', () =>
  property(fc.array(fc.oneof(fc.nat(99), fc.constant(Number.NaN)), { minLength: 1 }), (values) => {
    const expected = values
      .map((_, index) => values.slice(Math.max(0, index - 2), index + 3).filter(Number.isFinite))
      .map((near) => (near.length ? median(near) : Number.NaN));
    for (const cells of [box(0, 0, values.length, 1), box(0, 0, 1, values.length)]) {
      expect([...medianFilterMesh({ side: 4, cells, values: Float32Array.from(values) }, 2).values]).toEqual(expected);
    }
  }));

test('exactly the long constant runs are blanked', () =>
  property(fc.array(fc.integer({ min: 1, max: 12 })), fc.integer({ min: 4, max: 9 }), (lengths, least) => {
    const row = copyOfFloats(lengths.flatMap((length, value) => Array(length).fill(value)));
    expect(blankConstantRuns(row.byteOffset, row.length, least)).toBe(lengths.some((length) => length >= least));
    expect([...row]).toEqual(
      lengths.flatMap((length, value) => Array(length).fill(length >= least ? Number.NaN : value)),
    );
  }));

test('a fit recovers two overlapping Gaussians from a rough guess', () =>
  property(gaussians, gaussians, (first, other) => {
    const truth = [first, { ...other, amplitude: first.amplitude / 2, x: other.x + 11 }];
    const plane = planeOf(box(-12, -12, 24, 13), (x, y) => bell(truth[0], x, y) + bell(truth[1], x, y));
    const pixels = joinPixels([points(plane.box).map(([x, y]) => indexOf(plane, x, y))]);
    const samples = gatherSamples(plane, createPlane(plane.box, 0.01), pixels, {
      origin: indexOf(plane, 0, 0),
      matrix: [1, 0, 0, 1],
      unit: 0.01,
    });
    const guesses = truth.map(({ x, y, amplitude }) => ({
      x: x + 0.7,
      y: y - 0.5,
      amplitude: 80 * amplitude,
      shape: { xx: 4, xy: 0, yy: 4 },
      freeShape: true,
    }));
    const { components } = fitGaussians(samples, guesses, {
      centres: samples.extent,
      leastVariance: 0.25,
      mostVariance: 100,
    });
    for (const [index, fitted] of components.entries()) {
      expect(fitted.amplitude / 100 / truth[index].amplitude).toBeCloseTo(1, 3);
      expect(Math.hypot(fitted.x - truth[index].x, fitted.y - truth[index].y)).toBeLessThan(1e-3);
      for (const key of ['xx', 'xy', 'yy']) expect(fitted.shape[key]).toBeCloseTo(truth[index].shape[key], 2);
    }
  }));

test('a watershed keeps the peaks that are high and prominent, and gives the rest to their neighbours', () =>
  withScratch(() => {
    const ridge = [4, 20, 12, 14, 6, 10, 3, 4.5, 3];
    const plane = planeOf(box(-2, -2, 11, 3), (x, y) => (y === 0 ? (ridge[x] ?? 0) : 0));
    const pixels = joinPixels([ridge.map((_, x) => indexOf(plane, x, 0))]);
    const split = (marginPx) =>
      watershed(plane, createPlane(plane.box, 1), pixels, {
        leastPeak: 5,
        prominence: 3,
        dipShare: 0,
        marginPx,
        marginCeiling: 3,
      });
    const columns = (basin) => [basin.peak, ...basin.pixels].map((pixel) => pixel - pixels[0]);
    expect(split(0).map(columns)).toEqual([
      [1, 0, 1, 2, 3, 4],
      [5, 5, 6, 7, 8],
    ]);
    expect(split(1).reduce((count, basin) => count + basin.pixels.length, 0)).toBe(33);
  }));

test('blurring a point gives the asked covariance, and keeps its sum', () =>
  fc.assert(
    fc.property(
      fc.integer({ min: 1, max: 90 }),
      fc.integer({ min: 1, max: 90 }),
      fc.integer({ min: -10, max: 10 }),
      (xx, yy, tilt) =>
        withScratch(() => {
          const shape = { xx: xx / 10, xy: (Math.min(xx, yy) * tilt) / 100, yy: yy / 10 };
          const box = growBox({ x0: 0, y0: 0, x1: 1, y1: 1 }, blurReachPx(shape));
          const point = createPlane(growBox(box, blurReachPx(shape)), 0);
          point.data[indexOf(point, 0, 0)] = 1;
          const blurred = blurPlane(point, shape, box);
          const moments = [0, 0, 0, 0];
          for (let y = box.y0; y < box.y1; y++)
            for (let x = box.x0; x < box.x1; x++)
              for (const [index, term] of [1, x * x, x * y, y * y].entries())
                moments[index] += term * blurred.data[indexOf(blurred, x, y)];
          expect(moments).toEqual([1, shape.xx, shape.xy, shape.yy].map((value) => expect.closeTo(value, 3)));
        }),
    ),
  ));
