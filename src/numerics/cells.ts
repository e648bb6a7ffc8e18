// Statistics of the square cells of a plane. A cell's side is a multiple of 4.
import { flagNearCells } from './flags.js';
import { allocate, copyOfFloats, floats, kernels, withScratch } from './memory.js';
import { cellsCovering, type Mesh } from './mesh.js';
import { truncatedDeviation } from './normal.js';
import { addressOf, type Plane } from './plane.js';

/** Lets a kernel fill one plane of cells for each name, one after another. */
function namedMeshes<Name extends string>(
  names: readonly Name[],
  { side, cells }: Omit<Mesh, 'values'>,
  fill: (columns: number, rows: number, planes: number) => void,
): Record<Name, Mesh> {
  const [columns, rows] = [cells.x1 - cells.x0, cells.y1 - cells.y0];
  const count = columns * rows;
  return withScratch(() => {
    const planes = floats(names.length * count);
    fill(columns, rows, planes.byteOffset);
    const meshes = names.map((name, at) => [name, { side, cells, values: planes.slice(at * count, (at + 1) * count) }]);
    return Object.fromEntries(meshes);
  });
}

/** Each cell's own clipped mean and standard deviation, or NaN with too few pixels. The image must be whole cells. */
export function clipCells(
  image: Plane,
  side: number,
  clipSigmas: number,
  leastPixels: number,
): Record<'mean' | 'deviation', Mesh> {
  return namedMeshes(['mean', 'deviation'], { side, cells: cellsCovering(image.box, side) }, (columns, rows, planes) =>
    kernels.clipCells(
      image.data.byteOffset,
      image.stride,
      side,
      columns,
      rows,
      clipSigmas,
      truncatedDeviation(clipSigmas),
      leastPixels,
      planes,
      planes + 4 * columns * rows,
      allocate(Float64Array, 3).byteOffset,
    ),
  );
}

export interface Shielding {
  centre: Mesh;
  /** Pixels further than this from the centre are left out. */
  limit: Mesh;
  /** So is every pixel within `radiusPx` of one above this. It covers the image, which has a border of one cell. */
  threshold: Mesh;
  radiusPx: number;
}

/** Sums the deviations from `centre` in each of its cells, keeping clear of bright pixels. */
export function sumShieldedCells(
  image: Plane,
  { centre, limit, threshold, radiusPx }: Shielding,
): Record<'count' | 'sum' | 'squares', Mesh> {
  const { side, cells } = centre;
  return namedMeshes(['count', 'sum', 'squares'], centre, (columns, rows, planes) =>
    kernels.sumCells(
      addressOf(image, cells.x0 * side, cells.y0 * side),
      flagNearCells(image, threshold, radiusPx).byteOffset + side * image.stride + side,
      image.stride,
      side,
      columns,
      rows,
      copyOfFloats(centre.values).byteOffset,
      copyOfFloats(limit.values).byteOffset,
      planes,
      allocate(Float64Array, 3).byteOffset,
    ),
  );
}

/** Counts the pixels below `centre` in each of its cells, and sums the squared deviations on each side. */
export function sumBelow(image: Plane, centre: Mesh): Record<'countBelow' | 'squaresBelow' | 'squaresAbove', Mesh> {
  const { side, cells, values } = centre;
  return namedMeshes(['countBelow', 'squaresBelow', 'squaresAbove'], centre, (columns, rows, planes) =>
    kernels.sumBelow(
      addressOf(image, cells.x0 * side, cells.y0 * side),
      image.stride,
      side,
      columns,
      rows,
      copyOfFloats(values).byteOffset,
      planes,
    ),
  );
}
