import { type Box, growBox } from '../../../numerics/geometry.js';
import type { Ints } from '../../../numerics/memory.js';
import { interpolateMesh } from '../../../numerics/mesh.js';
import { listPixels } from '../../../numerics/pixels.js';
import { cropPlane, type Plane, subtractPlane } from '../../../numerics/plane.js';
import { type Basin, watershed } from '../../../numerics/watershed.js';
import type { Island } from './islands.js';
import type { NoiseMap } from './noise-map.js';
import type { Survey } from './survey.js';
import { readSearchWindow } from './window.js';

export interface Scene {
  /** The image less the background. */
  excess: Plane;
  /** The same with narrow blanks bridged. Nothing is subtracted from it. */
  relief: Plane;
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

export function readScene(survey: Survey, noise: NoiseMap, window: Box): Scene {
  const { image, bridged } = readSearchWindow(survey, window);
  const background = interpolateMesh(noise.background, window);
  return {
    excess: subtractPlane(image, background),
    relief: subtractPlane(bridged, background),
    rms: interpolateMesh(noise.rms, window),
    background,
  };
}

export function cutPatch(scene: Scene, island: Island, survey: Survey): Patch {
  const box = patchBox(island.box, survey);
  const excess = cropPlane(scene.excess, box);
  const relief = cropPlane(scene.relief, box);
  const rms = cropPlane(scene.rms, box);
  const islandPixels = listPixels(island, excess);
  const basins = watershed(relief, rms, islandPixels, {
    leastPeak: survey.detectionSigma,
    prominence: PROMINENCE_SIGMAS,
    marginPx: survey.marginPx,
    // So the margin stops at other islands.
    marginCeiling: survey.islandSigma,
  });
  return { excess, relief, rms, background: cropPlane(scene.background, box), islandPixels, basins };
}
