// Filters that act alike along rows and columns. All work in place.
import { floats, kernels, withScratch } from './memory.js';
import { cellsCovering, createMesh, cropMesh, interpolator, type Mesh, meshToPlane, planeToMesh } from './mesh.js';
import type { Plane } from './plane.js';

type Pass = (source: number, target: number, count: number, step: number) => void;

/** What it leaves within the filter's reach of the border is meaningless. */
function alongBothAxes(plane: Plane, pass: Pass): Plane {
  const { data, stride } = plane;
  withScratch(() => {
    const between = floats(data.length).byteOffset;
    pass(data.byteOffset, between, data.length, 1);
    pass(between, data.byteOffset, data.length, stride);
  });
  return plane;
}

/** One step of the à trous transform: the cubic B-spline, with its taps `spacing` apart. It reaches twice as far. */
export function smoothPlane(plane: Plane, spacing: number): Plane {
  return alongBothAxes(plane, (source, target, count, step) =>
    kernels.smoothAlong(source, target, count, step * spacing, 6 / 16, 4 / 16, 1 / 16),
  );
}

/** The median along rows, then along columns, leaving out NaN. */
export function medianFilterPlane(plane: Plane, radius: number): Plane {
  return alongBothAxes(plane, (source, target, count, step) =>
    kernels.medianAlong(source, target, count, step, radius, floats(4 * (2 * radius + 1)).byteOffset),
  );
}

export function medianFilterMesh(mesh: Mesh, radius: number): Mesh {
  return withScratch(() => planeToMesh(medianFilterPlane(meshToPlane(mesh, radius), radius), mesh));
}

/** Sums over neighbouring cells, with weights that fall from 1 at the centre to 0 at `radius` + 1 along each axis. */
export function poolMesh(mesh: Mesh, radius: number): Mesh {
  const pass: Pass = (source, target, count, step) => kernels.poolAlong(source, target, count, step, radius);
  return withScratch(() => planeToMesh(alongBothAxes(meshToPlane(mesh, radius, 0), pass), mesh));
}

/**
 * Pools a count, and sums that go with it. Where the count stays under `least`, the rest comes from a window twice as
 * wide, and so on, so a hole of any size is filled smoothly. The meshes must start at cell 0.
 */
export function poolAcrossHoles(meshes: readonly Mesh[], radius: number, least: number): Mesh[] {
  const [{ side, cells }] = meshes;
  const counts = poolMesh(cropMesh(meshes[0], cells), radius).values;
  const lacking: number[] = [];
  for (let cell = 0; cell < counts.length; cell++) if (counts[cell] < least) lacking.push(cell);
  const halves = lacking.length > 0 && counts.length > 1 ? meshes.map(halve) : [];
  const pooled = meshes.map((mesh) => poolMesh(mesh, radius));
  if (halves.length === 0) return pooled;

  let shares: number[] | undefined;
  const spread = createMesh(side, cells);
  for (const [index, wider] of poolAcrossHoles(halves, radius, least).entries()) {
    const { values } = withScratch(() => planeToMesh(interpolator(wider)(cells), spread));
    shares ??= lacking.map((cell) => Math.min(1, (least - counts[cell]) / values[cell]));
    const sums = pooled[index].values;
    for (let at = 0; at < lacking.length; at++) sums[lacking[at]] += shares[at] * values[lacking[at]];
  }
  return pooled;
}

/** Sums blocks of two by two. The result's pixels are the cells of the source. */
function halve({ cells, values }: Mesh): Mesh {
  const half = createMesh(2, cellsCovering(cells, 2), 0);
  for (let y = 0, cell = 0; y < cells.y1; y++) {
    const row = (y >> 1) * half.cells.x1;
    for (let x = 0; x < cells.x1; x++) half.values[row + (x >> 1)] += values[cell++];
  }
  return half;
}
