import { type Box, growBox, toAxes } from '../../../../numerics/geometry.js';
import type { Ints } from '../../../../numerics/memory.js';
import { listPixels } from '../../../../numerics/pixels.js';
import type { Region } from '../../../../numerics/regions.js';
import { type Basin, watershed } from '../../../../numerics/watershed.js';
import type { Planes, Scene } from '../scene.js';
import type { Survey } from '../survey.js';

/** A private copy of the scene around one island. Its components are subtracted from the excess as they are fitted. */
export interface Patch extends Planes {
  islandPixels: Ints;
  /** Each peak's share of the island, and of the margin around it. */
  basins: Basin[];
}

/** Noise on a broad source seldom raises a bump this far above its saddle. */
const PROMINENCE_SIGMAS = 3;

const MOST_DIP_SHARE = 0.5;
/** Of an island's radius. Much of a faint, wide source lies outside its island. */
const MARGIN_SHARE = 0.4;
export const MOST_MARGINS = 4;

function marginPxOf(pixelCount: number, { marginPx }: Survey): number {
  const wanted = Math.floor(MARGIN_SHARE * Math.sqrt(pixelCount / Math.PI));
  return Math.min(Math.max(wanted, marginPx), MOST_MARGINS * marginPx);
}

/** With one pixel more than the margin, so that every pixel in use has neighbours. */
export function patchBox({ box, pixelCount }: Omit<Region, 'runs'>, survey: Survey): Box {
  return growBox(box, marginPxOf(pixelCount, survey) + 1);
}

/** `reliefNoise` is the noise of the relief over that of the excess. */
export function cutPatch(scene: Scene, island: Region, survey: Survey, reliefNoise = 1): Patch {
  const { excess, relief, rms, background } = scene(patchBox(island, survey));
  const islandPixels = listPixels(island, excess);
  const basins = watershed(relief, rms, islandPixels, {
    leastPeak: reliefNoise * survey.detectionSigma,
    prominence: reliefNoise * PROMINENCE_SIGMAS,
    // Pixels lie up to half a pixel off the crest of a ridge, which so seems to rise and fall.
    dipShare: reliefNoise * Math.min(MOST_DIP_SHARE, 1 - Math.exp(-1 / (8 * toAxes(survey.beam).minorVariance))),
    marginPx: marginPxOf(island.pixelCount, survey),
    // So the margin stops at other islands.
    marginCeiling: survey.islandSigma,
  });
  return { excess, relief, rms, background, islandPixels, basins };
}
