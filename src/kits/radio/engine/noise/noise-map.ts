import type { Box } from '../../../../numerics/geometry.js';
import { withScratch } from '../../../../numerics/memory.js';
import {
  createMesh,
  interpolator,
  type Mesh,
  meshAround,
  meshMedian,
  pixelsOf,
  planeToMesh,
} from '../../../../numerics/mesh.js';
import { blankLike, cropPlane, dividePlane, type Plane } from '../../../../numerics/plane.js';
import { type Raster, rasterBox, readWindow, toLattice } from '../../formats/raster.js';

/** NaN throughout when the image has no measurable noise. */
export interface NoiseMap {
  background: Mesh;
  /** A raster when the user supplied it. */
  rms: Mesh | Raster;
}

export interface NoisePlanes {
  background: Plane;
  rms: Plane;
}

/** Enough to place a median within a fraction of a percent. */
const MEDIAN_SAMPLES = 1 << 16;

/** The part that a task needs for a box, which counts samples `step` pixels apart. */
export function noiseAround({ background, rms }: NoiseMap, box: Box, step = 1): NoiseMap {
  const pixels = pixelsOf(box, step);
  return { background: meshAround(background, pixels), rms: 'values' in rms ? meshAround(rms, pixels) : rms };
}

/** Makes the planes of any box within the window, until the enclosing `withScratch` ends. */
export function noiseReader({ background, rms }: NoiseMap, window: Box, step = 1): (box: Box) => NoisePlanes {
  const backgroundOf = interpolator(background, step);
  const rmsOf = rmsReader(rms, window, step);
  return (box) => ({ background: backgroundOf(box), rms: rmsOf(box) });
}

export function rmsReader(rms: NoiseMap['rms'], window: Box, step = 1): (box: Box) => Plane {
  if ('values' in rms) return interpolator(rms, step);
  const plane = readPositive(toLattice(rms, step), window);
  return (box) => cropPlane(plane, box);
}

/** An RMS that is not positive counts as blank. */
function readPositive(raster: Raster, box: Box): Plane {
  const plane = readWindow(raster, box);
  withScratch(() => blankLike(plane, dividePlane(cropPlane(plane, box), plane)));
  return plane;
}

export function medianRms({ rms }: NoiseMap): number {
  if ('values' in rms) return meshMedian(rms);
  const spacing = Math.ceil(Math.sqrt((rms.width * rms.height) / MEDIAN_SAMPLES));
  const lattice = toLattice(rms, Math.min(spacing, rms.width, rms.height));
  const cells = rasterBox(lattice);
  return withScratch(() => meshMedian(planeToMesh(readPositive(lattice, cells), createMesh(2, cells))));
}
