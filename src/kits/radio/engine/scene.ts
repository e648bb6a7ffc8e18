import { type Box, type Gaussian, growBox } from '../../../numerics/geometry.js';
import { addGaussians, bridgeGaps, cropPlane, type Plane, subtractPlane } from '../../../numerics/plane.js';
import { readWindow } from '../formats/raster.js';
import { type NoiseMap, type NoisePlanes, noiseReader } from './noise/noise-map.js';
import type { Survey } from './survey.js';

export interface Planes extends NoisePlanes {
  /** The image less the background. */
  excess: Plane;
  /** The same with narrow blanks bridged. */
  relief: Plane;
}

/** Gives private copies of any box within its window. */
export type Scene = (box: Box) => Planes;

/**
 * The image, and the same with narrow blanks bridged. Islands and peaks are found in the second, so that a bad column
 * through a source does not make it two. Fits use the image alone. Without blanks, the two are one plane.
 */
export function readBridged(
  { raster, bridgedPx }: Survey,
  box: Box,
): { image: Plane; bridged: Plane; hasBlanks: boolean } {
  const image = readWindow(raster, box);
  if (!image.hasBlanks) return { image, bridged: image, hasBlanks: false };
  const bridged = cropPlane(bridgeGaps(readWindow(raster, growBox(box, bridgedPx + 1)), bridgedPx), box);
  return { image, bridged, hasBlanks: true };
}

export function readScene(survey: Survey, noise: NoiseMap, window: Box): Scene {
  const { image, bridged } = readBridged(survey, window);
  const noiseOf = noiseReader(noise, window);
  return (box) => {
    const { background, rms } = noiseOf(box);
    const excess = subtractPlane(cropPlane(image, box), background);
    return { excess, relief: subtractPlane(cropPlane(bridged, box), background), rms, background };
  };
}

export function subtractFrom(planes: Planes, gaussians: readonly Gaussian[]): Planes {
  addGaussians(planes.excess, gaussians, -1);
  addGaussians(planes.relief, gaussians, -1);
  return planes;
}

export function sceneOf({ excess, relief, rms, background }: Planes): Scene {
  return (box) => ({
    excess: cropPlane(excess, box),
    relief: cropPlane(relief, box),
    rms: cropPlane(rms, box),
    background: cropPlane(background, box),
  });
}
