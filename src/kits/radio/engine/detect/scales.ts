// Emission too faint for any one pixel shows once the lattice is smoothed. The first step of the à trous transform
// is as wide as the beam, and each further one twice as wide. Bright sources are first cut out, or they would spread.
import { sumBelow } from '../../../../numerics/cells.js';
import { smoothPlane } from '../../../../numerics/filters.js';
import { flagNear, replaceFlagged } from '../../../../numerics/flags.js';
import { type Box, growBox } from '../../../../numerics/geometry.js';
import { withScratch } from '../../../../numerics/memory.js';
import { cellsCovering, createMesh, interpolator, type Mesh, pixelsOf } from '../../../../numerics/mesh.js';
import { createPlane, type Plane, raiseToRatio, standardise, viewPlane } from '../../../../numerics/plane.js';
import { dropSeedless, findRuns, type Runs } from '../../../../numerics/regions.js';
import { readWindow } from '../../formats/raster.js';
import { type NoiseMap, noiseReader } from '../noise/noise-map.js';
import { BLOCK_SAMPLES, latticeOf, type Survey } from '../survey.js';

/** Of the taps, in samples. The widths at half maximum are 1.1, 2.4 and 4.8 beams. */
export const SPACINGS = [1, 2, 4];
const HOLLOW_SAMPLES = 2;
export const BORDER_SAMPLES = HOLLOW_SAMPLES + 2 * SPACINGS.reduce((sum, spacing) => sum + spacing);

// None of these follows the user's thresholds, so raising one of those can only take pixels and islands away.
const BRIGHT_SIGMAS = 5;
const SEED_SIGMAS = 5;
const OUTLINE_SIGMAS = 3;

export interface ScaleJob {
  survey: Survey;
  tile: Box;
  noise: NoiseMap;
}

export const SCALE_SUMS = SPACINGS.flatMap((spacing) => [`count${spacing}`, `squares${spacing}`]);

/** The lattice in units of the pixels' noise. */
function readSigmas({ survey, noise }: ScaleJob, box: Box): Plane {
  const window = growBox(box, BORDER_SAMPLES);
  const image = readWindow(latticeOf(survey), window);
  return withScratch(() => {
    const { background, rms } = noiseReader(noise, window, survey.latticePx)(window);
    return standardise(image, background, rms);
  });
}

/** For each scale and block, the number and the squares of the negative samples, which only noise makes. */
export function sumScalesTile(job: ScaleJob): Record<string, Mesh> {
  const zeros = createMesh(BLOCK_SAMPLES, cellsCovering(job.tile, BLOCK_SAMPLES), 0);
  return withScratch(() => {
    const plane = readSigmas(job, pixelsOf(zeros.cells, BLOCK_SAMPLES));
    replaceFlagged(plane, flagNear(plane, BRIGHT_SIGMAS, HOLLOW_SAMPLES), 0);
    const sums = SPACINGS.flatMap((spacing) => {
      const { countBelow, squaresBelow } = sumBelow(smoothPlane(plane, spacing), zeros);
      return [countBelow, squaresBelow];
    });
    return Object.fromEntries(SCALE_SUMS.map((name, index) => [name, sums[index]]));
  });
}

export interface DiffuseRuns {
  /** Significant at some scale, or cut out as bright. */
  outlines: Runs;
  /** Where some scale reaches the detection threshold. */
  detected: Runs;
  bright: Runs;
}

/** `scaleRms` is the noise of each scale, over that of the pixels. */
export function findDiffuseTile({ scaleRms, ...job }: ScaleJob & { scaleRms: Mesh[] }): DiffuseRuns {
  const { survey, tile } = job;
  return withScratch(() => {
    const plane = readSigmas(job, tile);
    const bright = findRuns(viewPlane(plane, tile), BRIGHT_SIGMAS, BRIGHT_SIGMAS);
    const hollows = flagNear(plane, BRIGHT_SIGMAS, HOLLOW_SAMPLES);
    replaceFlagged(plane, hollows, 0);
    const sigmas = createPlane(plane.box, 0);
    for (const [scale, spacing] of SPACINGS.entries())
      withScratch(() => raiseToRatio(sigmas, smoothPlane(plane, spacing), interpolator(scaleRms[scale])(plane.box)));
    replaceFlagged(sigmas, hollows, OUTLINE_SIGMAS);
    const inTile = viewPlane(sigmas, tile);
    const detectionSigma = Math.max(SEED_SIGMAS, survey.detectionSigma);
    return {
      outlines: dropSeedless(findRuns(inTile, OUTLINE_SIGMAS, SEED_SIGMAS), tile),
      detected: findRuns(inTile, detectionSigma, detectionSigma),
      bright,
    };
  });
}
