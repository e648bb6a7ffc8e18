import { type Box, boxArea, growBox, intersectBoxes } from './geometry.js';
import { copyOfFloats, floats, kernels, withScratch } from './memory.js';
import { createPlane, indexOf, type Plane } from './plane.js';

/** One value for each square cell of an image, or of a part of it. Plain data, so tasks can carry it. */
export interface Mesh {
  /** The side of a cell in pixels, an even number. */
  side: number;
  /** Counted in cells. */
  cells: Box;
  values: Float32Array;
}

export function createMesh(side: number, cells: Box, fill = Number.NaN): Mesh {
  return { side, cells, values: new Float32Array(boxArea(cells)).fill(fill) };
}

export function cellsCovering({ x0, y0, x1, y1 }: Box, side: number): Box {
  return { x0: Math.floor(x0 / side), y0: Math.floor(y0 / side), x1: Math.ceil(x1 / side), y1: Math.ceil(y1 / side) };
}

export function pixelsOf({ x0, y0, x1, y1 }: Box, side: number): Box {
  return { x0: x0 * side, y0: y0 * side, x1: x1 * side, y1: y1 * side };
}

function rowStart({ cells }: Mesh, x: number, y: number): number {
  return (y - cells.y0) * (cells.x1 - cells.x0) + x - cells.x0;
}

/** Copies the cells that the two have in common. */
export function pasteMesh(target: Mesh, source: Mesh): Mesh {
  const { x0, y0, x1, y1 } = intersectBoxes(target.cells, source.cells);
  for (let y = y0; x1 > x0 && y < y1; y++)
    target.values.set(
      source.values.subarray(rowStart(source, x0, y), rowStart(source, x1, y)),
      rowStart(target, x0, y),
    );
  return target;
}

export function fillCells(mesh: Mesh, cells: Box, value: number): void {
  const { x0, y0, x1, y1 } = intersectBoxes(mesh.cells, cells);
  for (let y = y0; y < y1; y++) mesh.values.fill(value, rowStart(mesh, x0, y), rowStart(mesh, x1, y));
}

/** Cells outside the mesh are NaN. */
export function cropMesh(mesh: Mesh, cells: Box): Mesh {
  return pasteMesh(createMesh(mesh.side, cells), mesh);
}

/** The part that interpolation over these pixels needs. */
export function meshAround(mesh: Mesh, pixels: Box): Mesh {
  return cropMesh(mesh, intersectBoxes(mesh.cells, growBox(cellsCovering(pixels, mesh.side), 1)));
}

/** The mesh as a plane with one pixel for each cell, within a border. */
export function meshToPlane(mesh: Mesh, border = 0, borderValue = Number.NaN): Plane {
  const plane = createPlane(growBox(mesh.cells, border), borderValue);
  const { x0, y0, x1, y1 } = mesh.cells;
  for (let y = y0; y < y1; y++)
    plane.data.set(mesh.values.subarray(rowStart(mesh, x0, y), rowStart(mesh, x1, y)), indexOf(plane, x0, y));
  return plane;
}

/** Overwrites the mesh. */
export function planeToMesh(plane: Plane, mesh: Mesh): Mesh {
  const { x0, y0, x1, y1 } = mesh.cells;
  for (let y = y0; y < y1; y++)
    mesh.values.set(plane.data.subarray(indexOf(plane, x0, y), indexOf(plane, x1, y)), rowStart(mesh, x0, y));
  return mesh;
}

/**
 * Makes planes by bilinear interpolation between the centres of cells, held constant beyond the outermost. With a
 * `step`, a box counts samples that many pixels apart. It lasts until the enclosing `withScratch` ends.
 */
export function interpolator({ side, cells, values }: Mesh, step = 1): (box: Box) => Plane {
  const address = copyOfFloats(values).byteOffset;
  return (box) => {
    const plane = createPlane(box);
    withScratch(() =>
      kernels.interpolateCells(
        address,
        cells.x0,
        cells.y0,
        cells.x1 - cells.x0,
        cells.y1 - cells.y0,
        side,
        step,
        box.x0,
        box.y0,
        plane.data.byteOffset,
        plane.stride,
        plane.height,
        floats(2 * (plane.stride + 4)).byteOffset,
      ),
    );
    return plane;
  };
}

/** Of the cells that are not NaN; of an even spread of them when there are very many. */
export function meshMedian({ values }: Mesh): number {
  const spacing = 1 + 2 * Math.floor(values.length / (1 << 13));
  const sample = new Float32Array(Math.ceil(values.length / spacing));
  let count = 0;
  for (let cell = 0; cell < values.length; cell += spacing)
    if (!Number.isNaN(values[cell])) sample[count++] = values[cell];
  return count > 0 ? sample.subarray(0, count).sort()[count >> 1] : Number.NaN;
}
