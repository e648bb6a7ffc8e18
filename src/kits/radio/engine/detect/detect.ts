import type { Box } from '../../../../numerics/geometry.js';
import { withScratch } from '../../../../numerics/memory.js';
import { pixelsOf } from '../../../../numerics/mesh.js';
import { raiseBox, standardise } from '../../../../numerics/plane.js';
import { dropSeedless, findRuns, forEachRun, type Runs } from '../../../../numerics/regions.js';
import { type NoiseMap, noiseReader } from '../noise/noise-map.js';
import { readBridged } from '../scene.js';
import type { Survey } from '../survey.js';

export interface DetectJob {
  survey: Survey;
  tile: Box;
  noise: NoiseMap;
  /** On the lattice. These count as above the island threshold, and the seeded ones as detected. */
  diffuse: Runs;
}

export interface Detection {
  /** Of every region that is, or may continue into, an island. */
  runs: Runs;
  hasBlanks: boolean;
}

export function detectTile({ survey, tile, noise, diffuse }: DetectJob): Detection {
  const { detectionSigma, latticePx } = survey;
  // Were the two equal, diffuse emission that is not detected would count as a seed.
  const islandSigma = Math.min(survey.islandSigma, (1 - 1e-6) * detectionSigma);
  return withScratch(() => {
    const { bridged, hasBlanks } = readBridged(survey, tile);
    const { background, rms } = noiseReader(noise, tile)(tile);
    const sigmas = standardise(bridged, background, rms);
    forEachRun(diffuse, (run, seeded) =>
      raiseBox(sigmas, pixelsOf(run, latticePx), seeded ? detectionSigma : islandSigma),
    );
    return { runs: dropSeedless(findRuns(sigmas, islandSigma, detectionSigma), tile), hasBlanks };
  });
}
