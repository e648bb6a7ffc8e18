import { borderMean, extentOf, type Grid, resample } from '../../../../numerics/grids.js';
import { IDENTITY, type Vector } from '../../../../numerics/rotations.js';

/** Of the way from the solvent to the highest voxel. Lower density does not count. */
const THRESHOLD_SHARE = 0.1;
/** For a solid sphere it is 2.6, and particles are less compact. */
const DIAMETER_PER_GYRATION = 3;

/** The centre of a map's particle from the origin, and about its diameter. */
export function locateParticle(map: Grid): { centrePx: Vector; diameterPx: number } {
  const [
    {
      size: [side],
      data,
    },
    solvent,
  ] = [map, borderMean(map)];
  const threshold = solvent + THRESHOLD_SHARE * (extentOf(data)[1] - solvent);
  let [mass, sumX, sumY, sumZ, squares] = [0, 0, 0, 0, 0];
  for (let z = 0, at = 0; z < side; z++)
    for (let y = 0; y < side; y++)
      for (let x = 0; x < side; x++, at++) {
        const excess = data[at] - threshold;
        if (excess <= 0) continue;
        mass += excess;
        sumX += excess * x;
        sumY += excess * y;
        sumZ += excess * z;
        squares += excess * (x * x + y * y + z * z);
      }
  const centre = [sumX / mass, sumY / mass, sumZ / mass];
  const diameterPx = DIAMETER_PER_GYRATION * Math.sqrt(squares / mass - Math.hypot(...centre) ** 2);
  return { centrePx: centre.map((index) => index - (side >> 1)), diameterPx };
}

export function recentred(map: Grid, centrePx: Vector): Grid {
  return centrePx.some(Boolean) ? resample(map, map.size, IDENTITY, centrePx, borderMean(map)) : map;
}
