import fc from 'fast-check';
import { expect, test } from 'vitest';
import { tileBox } from '../../src/numerics/geometry.js';
import { matchOneToOne } from '../../src/numerics/matching.js';
import { withScratch } from '../../src/numerics/memory.js';
import { NameTable } from '../../src/numerics/name-table.js';
import { createPlane, cropPlane } from '../../src/numerics/plane.js';
import {
  countPixels,
  dropSeedless,
  findRuns,
  intersectRuns,
  mergeRuns,
  seededRegions,
} from '../../src/numerics/regions.js';

const SIDE = 12;

function floodFill(levels) {
  const left = new Set([...levels.keys()].filter((pixel) => levels[pixel] >= 3));
  const touch = (a, b) =>
    Math.abs((a % SIDE) - (b % SIDE)) <= 1 && Math.abs(Math.floor(a / SIDE) - Math.floor(b / SIDE)) <= 1;
  const regions = [];
  for (const start of left) {
    left.delete(start);
    const region = [start];
    for (const pixel of region)
      for (const other of left) if (touch(pixel, other) && left.delete(other)) region.push(other);
    regions.push({ pixelCount: region.length, seeds: region.filter((pixel) => levels[pixel] >= 4).length });
  }
  return regions;
}

test('regions joined from any tiles are those of a flood fill', () => {
  const images = fc.array(fc.nat(4), { minLength: SIDE * SIDE, maxLength: SIDE * SIDE });
  const lengths = fc.integer({ min: 1, max: SIDE });
  fc.assert(
    fc.property(images, lengths, lengths, (levels, width, height) =>
      withScratch(() => {
        const plane = createPlane({ x0: 0, y0: 0, x1: SIDE, y1: SIDE });
        plane.data.set(levels);
        const runsOf = (tile) => dropSeedless(findRuns(cropPlane(plane, tile), 3, 4), tile);
        const regions = seededRegions(mergeRuns(tileBox(plane.box, width, height).map(runsOf), plane.box));
        const expected = floodFill(levels).filter(({ seeds }) => seeds > 0);
        const seedsIn = (runs) => countPixels(intersectRuns(findRuns(plane, 4, 4), runs));
        expect(regions.map(({ pixelCount, runs }) => ({ pixelCount, seeds: seedsIn(runs) }))).toEqual(expected);
      }),
    ),
  );
});

test('a matching is one to one, and worth as much as exhaustive search finds', () => {
  const apart = (a, b) => a.left !== b.left && a.right !== b.right;
  const most = ([first, ...rest]) =>
    first ? Math.max(most(rest), first.worth + most(rest.filter((other) => apart(first, other)))) : 0;
  const candidate = fc.record({ left: fc.nat(5), right: fc.nat(5), worth: fc.integer({ min: 1, max: 20 }) });
  fc.assert(
    fc.property(
      fc.uniqueArray(candidate, { maxLength: 20, size: 'max', selector: ({ left, right }) => 6 * left + right }),
      (candidates) => {
        const pairs = matchOneToOne(candidates);
        for (const side of ['left', 'right']) expect(new Set(pairs.map((pair) => pair[side])).size).toBe(pairs.length);
        expect(pairs.reduce((sum, { worth }) => sum + worth, 0)).toBe(most(candidates));
      },
    ),
    { numRuns: 2000 },
  );
});

test('a name table numbers names as a Map does', () => {
  fc.assert(
    fc.property(fc.array(fc.string({ unit: 'grapheme' })), fc.nat(5000), (drawn, many) => {
      const [table, names] = [
        new NameTable(),
        [...drawn, ...Array.from({ length: many }, (_, index) => `${index}`.repeat(9))],
      ];
      const numbers = new Map([...new Set(names)].map((name, number) => [name, number]));
      expect([...names, ...names].every((name) => table.numberOf(name) === numbers.get(name))).toBe(true);
      expect(table.names()).toEqual([...numbers.keys()]);
    }),
    { numRuns: 15 },
  );
});
