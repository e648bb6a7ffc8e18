import { readFileSync } from 'node:fs';
import { mean, standardDeviation, sum } from 'simple-statistics';
import { expect, test } from 'vitest';
import { readPixels, readRows, simulate } from '../support/radio.js';

function correlation({ values, width }, dx, dy) {
  const lag = dy * width + dx;
  return mean(Array.from(values.subarray(lag), (value, index) => value * values[index])) / 1e-8;
}

test.each([0, 30])("noise has the stated RMS and the beam's autocorrelation, at %i degrees", async (angle) => {
  const pixels = readPixels((await simulate({ size: 800, sources: 0, beam_px: [6, 3], beam_angle_deg: angle })).image);
  const [cos, sin] = [Math.cos((angle * Math.PI) / 180), Math.sin((angle * Math.PI) / 180)];
  for (const [dx, dy] of [
    [0, 0],
    [3, 0],
    [0, 1],
    [2, 2],
    [-2, 2],
  ]) {
    const beam = 2 ** -(((dx * cos + dy * sin) / 3) ** 2 + ((dy * cos - dx * sin) / 1.5) ** 2);
    expect(Math.abs(correlation(pixels, dx, dy) - beam)).toBeLessThan(0.02);
  }
});

test('white noise, gradients and blanks are as asked', async () => {
  const sky = {
    size: [101, 2000],
    sources: 0,
    noise: 'white',
    noise_gradient: 0.8,
    background_sigma: -5,
    background_gradient_sigma: 2,
  };
  const pixels = readPixels((await simulate({ ...sky, blanks: [{ x: [10, 12], y: [5, 6] }] })).image);
  for (const [x, rms, background] of [
    [0, 0.604, -5.99],
    [50, 1, -5],
    [100, 1.396, -4.01],
  ]) {
    const column = Array.from({ length: 2000 }, (_, y) => pixels.at(x, y) / 1e-4);
    expect(standardDeviation(column) / rms).toBeCloseTo(1, 1);
    expect(Math.abs(mean(column) - background)).toBeLessThan(0.1);
  }
  expect(pixels.values.filter(Number.isNaN)).toHaveLength(6);
  expect(pixels.at(12, 6)).toBeNaN();
});

test('the truth describes the pixels, also across strips', async () => {
  const placed = [
    { x: 100, y: 511, snr: 40, sigma_px: [8, 4], angle_deg: 30 },
    { x: 512, y: 300, snr: 10 },
  ];
  const { image, truth } = await simulate({ size: [1024, 600], noise: 'none', placed });
  const [pixels, [extended, point]] = [readPixels(image), readRows(truth)];
  expect(point).toMatchObject({
    RA: expect.closeTo(180, 9),
    DEC: expect.closeTo(45, 9),
    Total_flux: expect.closeTo(1e-3, 12),
  });
  expect(pixels.at(100, 511)).toBeCloseTo(4e-3, 9);
  expect(sum(Array.from(pixels.values)) / (1.1331 * 5 * 4) / (extended.Total_flux + point.Total_flux)).toBeCloseTo(
    1,
    4,
  );
  expect(extended.Maj * 3600).toBeCloseTo(8 * 2.35482 * 1.5, 2);
  // East is to the left, so 30 degrees anticlockwise from x is 120 east of north.
  expect(extended.PA).toBeCloseTo(120, 0);
});

test('a seed fixes the sky, and the count of sources is exact', async () => {
  const [first, again, other] = await Promise.all(
    [4, 4, 5].map((seed) => simulate({ size: [200, 90], sources: 37, seed })),
  );
  expect(readFileSync(again.image).equals(readFileSync(first.image))).toBe(true);
  expect(readFileSync(other.image).equals(readFileSync(first.image))).toBe(false);
  expect(readRows(first.truth)).toHaveLength(37);
});
