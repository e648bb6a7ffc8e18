import { type Box, growBox, intersectBoxes } from './geometry.js';
import { allocate, bytes, copyOfFloats, floats, kernels, withScratch } from './memory.js';
import { truncatedDeviation } from './normal.js';
import { addFiltered, addressOf, createPlane, type Plane, tapsAlong } from './plane.js';

/** One value for each square cell of an image, or of a part of it. Plain data, so tasks can carry it. */
export interface Mesh {
  /** The side of a cell in pixels, a multiple of 4. */
  side: number;
  /** Counted in cells. */
  cells: Box;
  values: Float32Array;
}

export function createMesh(side: number, cells: Box): Mesh {
  return { side, cells, values: new Float32Array((cells.x1 - cells.x0) * (cells.y1 - cells.y0)).fill(Number.NaN) };
}

export function cellsCovering({ x0, y0, x1, y1 }: Box, side: number): Box {
  return { x0: Math.floor(x0 / side), y0: Math.floor(y0 / side), x1: Math.ceil(x1 / side), y1: Math.ceil(y1 / side) };
}

export function pixelsOf({ x0, y0, x1, y1 }: Box, side: number): Box {
  return { x0: x0 * side, y0: y0 * side, x1: x1 * side, y1: y1 * side };
}

/** Copies the cells that the two have in common. */
export function pasteMesh(target: Mesh, source: Mesh): Mesh {
  const { x0, y0, x1, y1 } = intersectBoxes(target.cells, source.cells);
  const start = ({ cells }: Mesh, y: number): number => (y - cells.y0) * (cells.x1 - cells.x0) + x0 - cells.x0;
  for (let y = y0; y < y1; y++)
    target.values.set(source.values.subarray(start(source, y), start(source, y) + x1 - x0), start(target, y));
  return target;
}

/** Cells outside the mesh are NaN. */
export function cropMesh(mesh: Mesh, cells: Box): Mesh {
  return pasteMesh(createMesh(mesh.side, cells), mesh);
}

/** The part that interpolation over these pixels needs. */
export function meshAround(mesh: Mesh, pixels: Box): Mesh {
  return cropMesh(mesh, intersectBoxes(mesh.cells, growBox(cellsCovering(pixels, mesh.side), 1)));
}

/** Bilinear interpolation between the centres of cells, held constant beyond the outermost. */
export function interpolateMesh(mesh: Mesh, pixels: Box): Plane {
  const plane = createPlane(pixels);
  withScratch(() => {
    const { side, cells, values } = meshAround(mesh, pixels);
    kernels.interpolateCells(
      copyOfFloats(values).byteOffset,
      cells.x1 - cells.x0,
      cells.y1 - cells.y0,
      side,
      pixels.x0 - cells.x0 * side,
      pixels.y0 - cells.y0 * side,
      plane.data.byteOffset,
      plane.stride,
      plane.height,
      floats(plane.stride).byteOffset,
      floats(plane.stride).byteOffset,
    );
  });
  return plane;
}

/** The median along rows, then along columns, leaving out NaN. */
export function medianFilterMesh(mesh: Mesh, radius: number): Mesh {
  const [columns, rows] = [mesh.cells.x1 - mesh.cells.x0, mesh.cells.y1 - mesh.cells.y0];
  return withScratch(() => {
    const values = copyOfFloats(mesh.values);
    const [first, second] = [values.byteOffset, floats(values.length).byteOffset];
    const sorted = floats(2 * radius + 1).byteOffset;
    for (let y = 0; y < rows; y++)
      kernels.medianAlong(first + 4 * y * columns, second + 4 * y * columns, columns, 1, radius, sorted);
    for (let x = 0; x < columns; x++) kernels.medianAlong(second + 4 * x, first + 4 * x, rows, columns, radius, sorted);
    return { ...mesh, values: values.slice() };
  });
}

/** Weighted sums over neighbouring cells, with the same weights along both axes. */
export function poolMesh(mesh: Mesh, weights: readonly number[], spacing = 1): Mesh {
  return withScratch(() => {
    const width = mesh.cells.x1 - mesh.cells.x0;
    const packed = (data: Plane['data']): Plane => ({
      box: mesh.cells,
      width,
      height: data.length / width,
      stride: width,
      data,
    });
    const zeros = (): Plane => packed(floats(mesh.values.length).fill(0));
    const alongRows = addFiltered(zeros(), packed(copyOfFloats(mesh.values)), tapsAlong('x', weights, spacing));
    return { ...mesh, values: addFiltered(zeros(), alongRows, tapsAlong('y', weights, spacing)).data.slice() };
  });
}

/** Each cell's own clipped mean and standard deviation, or NaN with too few pixels. The image must be whole cells. */
export function clipCells(
  image: Plane,
  side: number,
  clipSigmas: number,
  leastPixels: number,
): { mean: Mesh; deviation: Mesh } {
  const cells = cellsCovering(image.box, side);
  const [columns, rows] = [image.width / side, image.height / side];
  return withScratch(() => {
    const [means, deviations] = [floats(columns * rows), floats(columns * rows)];
    kernels.clipCells(
      image.data.byteOffset,
      image.stride,
      side,
      columns,
      rows,
      clipSigmas,
      truncatedDeviation(clipSigmas),
      leastPixels,
      means.byteOffset,
      deviations.byteOffset,
      allocate(Float64Array, 3).byteOffset,
    );
    return { mean: { side, cells, values: means.slice() }, deviation: { side, cells, values: deviations.slice() } };
  });
}

export const CELL_SUMS = ['count', 'sum', 'squares', 'countBelow', 'squaresBelow'] as const;

/** Sums of deviations from each cell's centre. The last two take every pixel below the centre, unclipped. */
export type CellSums = Record<(typeof CELL_SUMS)[number], Mesh>;

export interface Shielding {
  centre: Mesh;
  /** Pixels further than this from the centre are left out. */
  limit: Mesh;
  /** So is every pixel within `radiusPx` of one above this. It covers the image, which has a border of one cell. */
  threshold: Mesh;
  radiusPx: number;
}

/** Sums each cell of `centre`, keeping clear of bright pixels. */
export function sumShieldedCells(image: Plane, { centre, limit, threshold, radiusPx }: Shielding): CellSums {
  const { side, cells } = centre;
  const [columns, rows] = [cells.x1 - cells.x0, cells.y1 - cells.y0];
  const { data, stride } = image;
  return withScratch(() => {
    const [flags, spread] = [bytes(data.length).byteOffset, bytes(data.length).byteOffset];
    kernels.flagAboveCells(
      data.byteOffset,
      stride,
      side,
      columns + 2,
      rows + 2,
      copyOfFloats(threshold.values).byteOffset,
      flags,
    );
    kernels.dilate(flags, spread, data.length, 1, radiusPx);
    kernels.dilate(spread, flags, data.length, stride, radiusPx);
    const count = columns * rows;
    const planes = floats(CELL_SUMS.length * count);
    kernels.sumCells(
      addressOf(image, cells.x0 * side, cells.y0 * side),
      flags + side * stride + side,
      stride,
      side,
      columns,
      rows,
      copyOfFloats(centre.values).byteOffset,
      copyOfFloats(limit.values).byteOffset,
      planes.byteOffset,
      allocate(Float64Array, 3).byteOffset,
    );
    const meshes = CELL_SUMS.map((name, plane) => [
      name,
      { side, cells, values: planes.slice(plane * count, (plane + 1) * count) },
    ]);
    return Object.fromEntries(meshes) as CellSums;
  });
}
