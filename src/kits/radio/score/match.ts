import KDBush from 'kdbush';
import { InputError } from '../../../core/errors.js';
import { type Candidate, matchOneToOne } from '../../../numerics/matching.js';
import type { SourceList } from '../formats/source-list.js';
import { RADIAN_DEG, toVector, type Vector } from '../model/sphere.js';

/** A sensible radius gives about one per source. */
const MOST_CANDIDATES = 20_000_000;

export interface Pair extends Candidate {
  offsetDeg: number;
}

/** From 1 for equal fluxes to 1/2 at a factor of ten, so that a faint neighbour does not take a bright source's match. */
function likeness(trueJy: number | undefined, foundJy: number | undefined): number {
  const decades = Math.abs(Math.log10(Number(foundJy) / Number(trueJy)));
  return Number.isNaN(decades) ? 1 : 1 - Math.min(decades, 1) / 2;
}

function directions({ raDeg, decDeg }: SourceList): Vector[] {
  return Array.from(raDeg, (ra, row) => toVector(ra / RADIAN_DEG, decDeg[row] / RADIAN_DEG));
}

/** Pairs true sources (left) with found ones (right).  A row without a position pairs with none. */
export function matchSources(truth: SourceList, found: SourceList, radiusDeg: number): Pair[] {
  const rows = directions(found)
    .map((direction, row) => ({ direction, row }))
    .filter(({ direction }) => !Number.isNaN(direction[0]));
  // Dropping any axis only brings points closer, so the flat search misses nothing. Dropping the line of sight is fastest.
  const depths = [0, 1, 2].map((axis) => rows.reduce((sum, { direction }) => sum + Math.abs(direction[axis]), 0));
  const [u, v] = [0, 1, 2].filter((axis) => axis !== depths.indexOf(Math.max(...depths)));
  const index = new KDBush(rows.length);
  for (const { direction } of rows) index.add(direction[u], direction[v]);
  index.finish();

  const flux = truth.peakFluxJy && found.peakFluxJy ? 'peakFluxJy' : 'totalFluxJy';
  const candidates: Pair[] = [];
  for (const [left, a] of directions(truth).entries()) {
    for (const hit of Number.isNaN(a[0]) ? [] : index.within(a[u], a[v], radiusDeg / RADIAN_DEG)) {
      const { direction: b, row: right } = rows[hit];
      const offsetDeg = 2 * Math.asin(Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]) / 2) * RADIAN_DEG;
      // It falls to 0 at the radius, so a close pair is never broken up to make two poor ones.
      const closeness = 1 - (offsetDeg / radiusDeg) ** 2;
      if (closeness > 0)
        candidates.push({
          left,
          right,
          offsetDeg,
          worth: closeness * likeness(truth[flux]?.[left], found[flux]?.[right]),
        });
    }
    if (candidates.length > MOST_CANDIDATES)
      throw new InputError(`over ${MOST_CANDIDATES} pairs lie within the matching radius; make it smaller`);
  }
  return matchOneToOne(candidates);
}
