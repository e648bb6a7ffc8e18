import fc from 'fast-check';
import { expect, test } from 'vitest';
import { forward, frequencyAt, inverse, modulate, placeOf } from '../../src/numerics/fourier.js';
import { addNoise, createGrid, extentOf, zeroGrid } from '../../src/numerics/grids.js';
import { withScratch } from '../../src/numerics/memory.js';

function noiseGrid(size) {
  const grid = zeroGrid(size);
  addNoise(grid.data, 1, [1, 2], 0);
  return grid;
}

/** The definition, about the grid's middle. */
function sumAt({ size: [nx, ny], size, data }, period, frequency) {
  const sum = [0, 0];
  for (const [at, value] of data.entries()) {
    const place = [at % nx, Math.floor(at / nx) % ny, Math.floor(at / nx / ny)];
    const turns = place.reduce(
      (all, index, axis) => all + ((index - (size[axis] >> 1)) * frequency[axis]) / period[axis],
      0,
    );
    sum[0] += value * Math.cos(2 * Math.PI * turns);
    sum[1] -= value * Math.sin(2 * Math.PI * turns);
  }
  return sum;
}

test('a transform of any size and padding follows its definition, and is undone', () => {
  const side = fc.integer({ min: 1, max: 45 });
  const triple = (item) => fc.tuple(item, item, item);
  fc.assert(
    fc.property(
      fc.tuple(side, side, fc.integer({ min: 1, max: 7 })),
      triple(fc.nat(9)),
      triple(fc.nat(99)),
      (size, padding, drawn) =>
        withScratch(() => {
          const [grid, period] = [noiseGrid(size), size.map((length, axis) => length + padding[axis])];
          const spectrum = forward(grid, period);
          const frequency = drawn.map((index, axis) =>
            axis ? frequencyAt(index % period[axis], period[axis]) : index % ((period[0] >> 1) + 1),
          );
          const at = placeOf(spectrum, ...frequency);
          expect([...spectrum.data.subarray(at, at + 2)]).toEqual(
            sumAt(grid, period, frequency).map((part) => expect.closeTo(part, 3)),
          );
          const { data } = inverse(spectrum, createGrid(size));
          expect(Math.max(...data.map((value, index) => Math.abs(value - grid.data[index])))).toBeLessThan(1e-5);
          expect(extentOf(data)).toEqual([Math.min(...data), Math.max(...data)]);
        }),
    ),
  );
});

test('modulating by a whole number of pixels rolls an image', () =>
  withScratch(() => {
    const image = noiseGrid([21, 14, 1]);
    const spectrum = forward(image);
    modulate(spectrum, spectrum, [3, -2]);
    expect(inverse(spectrum).data[5 * 21 + 10]).toBeCloseTo(image.data[7 * 21 + 7], 4);
  }));
