import { type Box, growBox } from '../../../numerics/geometry.js';
import type { Ints } from '../../../numerics/memory.js';
import { interpolateMesh } from '../../../numerics/mesh.js';
import { listPixels } from '../../../numerics/pixels.js';
import { cropPlane, type Plane, subtractPlane } from '../../../numerics/plane.js';
import { type Basin, watershed } from '../../../numerics/watershed.js';
import { readWindow } from '../formats/fits-image.js';
import type { Island } from './islands.js';
import type { NoiseMap } from './noise-map.js';
import type { Survey } from './survey.js';

export interface Scene {
  /** The image less the background. */
  excess: Plane;
  rms: Plane;
  background: Plane;
}

/** A private copy of the scene around one island, from which its components are subtracted as they are fitted. */
export interface Patch extends Scene {
  islandPixels: Ints;
  /** Each peak's share of the island, and of the margin around it. */
  basins: Basin[];
}

/** Noise on a broad source seldom raises a bump this far above its saddle. */
const PROMINENCE_SIGMAS = 3;

/** With one pixel more than the margin, so that every pixel in use has neighbours. */
export function patchBox(islandBox: Box, { marginPx }: Survey): Box {
  return growBox(islandBox, marginPx + 1);
}

export function readScene({ raster }: Survey, noise: NoiseMap, window: Box): Scene {
  const background = interpolateMesh(noise.background, window);
  return {
    excess: subtractPlane(readWindow(raster, window), background),
    rms: interpolateMesh(noise.rms, window),
    background,
  };
}

export function cutPatch(scene: Scene, island: Island, survey: Survey): Patch {
  const box = patchBox(island.box, survey);
  const excess = cropPlane(scene.excess, box);
  const rms = cropPlane(scene.rms, box);
  const islandPixels = listPixels(island, excess);
  const basins = watershed(excess, rms, islandPixels, {
    leastPeak: survey.detectionSigma,
    prominence: PROMINENCE_SIGMAS,
    marginPx: survey.marginPx,
    // So the margin stops at other islands.
    marginCeiling: survey.islandSigma,
  });
  return { excess, rms, background: cropPlane(scene.background, box), islandPixels, basins };
}
