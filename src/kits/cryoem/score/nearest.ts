import KDBush from 'kdbush';
import { matchOneToOne } from '../../../numerics/matching.js';
import { distance, type Vector } from '../../../numerics/rotations.js';

/** The most pairs within a radius, and of those the nearest. `left` is a place in `found`, and `right` one in `truth`. */
export function matchPoints(
  found: readonly Vector[],
  truth: readonly Vector[],
  radius: number,
): { left: number; right: number; apart: number }[] {
  const index = new KDBush(truth.length);
  for (const [x, y] of truth) index.add(x, y);
  index.finish();
  const candidates = found.flatMap((point, left) =>
    index.within(point[0], point[1], radius).flatMap((right) => {
      const apart = distance(point, truth[right]);
      return apart <= radius ? { left, right, apart, worth: 1000 - (apart / radius) ** 2 } : [];
    }),
  );
  return matchOneToOne(candidates);
}
