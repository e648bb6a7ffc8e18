import { type Box, growBox } from '../../../numerics/geometry.js';
import { interpolateMesh } from '../../../numerics/mesh.js';
import { addFiltered, createPlane, indexOf, type Plane } from '../../../numerics/plane.js';
import { RUN_LENGTH } from '../../../numerics/regions.js';
import { spreadLabels, watershed } from '../../../numerics/watershed.js';
import { fullWidths } from '../model/beam.js';
import type { Island } from './islands.js';
import type { NoiseMap } from './noise-map.js';
import type { Survey } from './survey.js';

/** The pixels around one island, split among its peaks. Pixels are indexes into the planes. */
export interface Patch {
  /** The image less the background. Fitted components are subtracted from it. */
  excess: Plane;
  rms: Plane;
  background: Plane;
  islandPixels: number[];
  basins: Basin[];
}

export interface Basin {
  peak: number;
  /** Its share of the island, and of the margin around it. */
  pixels: number[];
}

/** Fitting only the pixels above the threshold would make faint sources too wide and too bright. */
const MARGIN_BEAMS = 0.6;
/** Noise on a broad source seldom raises a bump this far above its saddle. */
const PROMINENCE_SIGMAS = 3;

function marginPx({ beam }: Survey): number {
  return Math.ceil(MARGIN_BEAMS * fullWidths(beam).mean);
}

/** With one pixel more than the margin, so that every pixel in use has neighbours. */
export function patchBox(islandBox: Box, survey: Survey): Box {
  return growBox(islandBox, marginPx(survey) + 1);
}

export function cutPatch(image: Plane, noise: NoiseMap, { box, runs }: Island, survey: Survey): Patch {
  const { islandSigma, detectionSigma } = survey;
  const window = patchBox(box, survey);
  const [rms, background] = [interpolateMesh(noise.rms, window), interpolateMesh(noise.background, window)];
  const excess = addFiltered(createPlane(window, 0), image, [{ dx: 0, dy: 0, weight: 1 }]);
  addFiltered(excess, background, [{ dx: 0, dy: 0, weight: -1 }]);

  const islandPixels: number[] = [];
  for (let run = 0; run < runs.length; run += RUN_LENGTH) {
    for (let x = runs[run + 1]; x < runs[run + 2]; x++) islandPixels.push(indexOf(excess, x, runs[run]));
  }
  const [values, sigmas] = [excess.data, rms.data];
  const { peaks, labels } = watershed(values, excess.stride, islandPixels, (peak, saddle) => {
    return (
      values[peak] >= detectionSigma * sigmas[peak] && values[peak] - values[saddle] >= PROMINENCE_SIGMAS * sigmas[peak]
    );
  });
  // The margin stops at blanks and at other islands.
  const pixels = spreadLabels(
    labels,
    excess.stride,
    islandPixels,
    marginPx(survey),
    (pixel) => values[pixel] < islandSigma * sigmas[pixel],
  );
  const basins = peaks.map((peak): Basin => ({ peak, pixels: [] }));
  for (const pixel of pixels) basins[labels[pixel]].pixels.push(pixel);
  return { excess, rms, background, islandPixels, basins };
}
