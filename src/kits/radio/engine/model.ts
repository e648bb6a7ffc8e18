// The fitted Gaussians of a whole image, packed so that millions take little room and cross threads quickly.
import { type Box, type Gaussian, gaussianBox, growBox, intersectBoxes } from '../../../numerics/geometry.js';
import { cellsCovering } from '../../../numerics/mesh.js';

const RECORD = 6;

export function packModel(gaussians: readonly Gaussian[]): Float64Array {
  const packed = new Float64Array(RECORD * gaussians.length);
  for (const [index, { amplitude, x, y, shape }] of gaussians.entries())
    packed.set([amplitude, x, y, shape.xx, shape.xy, shape.yy], RECORD * index);
  return packed;
}

export function* unpackModel(parts: readonly Float64Array[]): Iterable<Gaussian> {
  for (const packed of parts) {
    for (let first = 0; first < packed.length; first += RECORD) {
      const [amplitude, x, y, xx, xy, yy] = packed.subarray(first, first + RECORD);
      yield { amplitude, x, y, shape: { xx, xy, yy } };
    }
  }
}

/** For each tile of a regular grid from (0, 0), the Gaussians that come within `marginPx` of it at `sigmas`. */
export function byTile<Item extends Gaussian>(
  gaussians: Iterable<Item>,
  tiles: readonly Box[],
  sigmas: number,
  marginPx = 0,
): Item[][] {
  const [{ x1: width, y1: height }, last] = [tiles[0], tiles[tiles.length - 1]];
  const grid = { x0: 0, y0: 0, x1: Math.ceil(last.x1 / width), y1: Math.ceil(last.y1 / height) };
  const lists = tiles.map((): Item[] => []);
  for (const gaussian of gaussians) {
    const reach = growBox(gaussianBox(gaussian, sigmas), marginPx);
    const { x0, x1 } = intersectBoxes(grid, cellsCovering(reach, width));
    const { y0, y1 } = intersectBoxes(grid, cellsCovering(reach, height));
    for (let row = y0; row < y1; row++)
      for (let column = x0; column < x1; column++) lists[row * grid.x1 + column].push(gaussian);
  }
  return lists;
}
