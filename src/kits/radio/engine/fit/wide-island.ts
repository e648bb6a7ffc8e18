// A wide island is fitted in two layers: its smooth body, and then the peaks on that body, one piece of the island at
// a time. So time grows only in step with its area, and memory not at all.
import { type Box, boxArea, tileBox } from '../../../../numerics/geometry.js';
import { withScratch } from '../../../../numerics/memory.js';
import { addGaussians, cropPlane, dividePlane } from '../../../../numerics/plane.js';
import {
  findRuns,
  intersectRuns,
  type Region,
  type Runs,
  runsOfBox,
  seededRegions,
} from '../../../../numerics/regions.js';
import { gaussianArea } from '../../model/beam.js';
import type { NoiseMap } from '../noise/noise-map.js';
import { type Planes, readScene, sceneOf, subtractFrom } from '../scene.js';
import type { Survey } from '../survey.js';
import { type BroadFit, fitBroad } from './broad.js';
import { fitIsland } from './fit-island.js';
import { type GroupFit, joinFits } from './group.js';
import { cutPatch, patchBox } from './patch.js';

/** A bright Gaussian ten beams wide covers this much. Up to there, fitting everything together does better. */
const WIDE_BEAMS = 300;
export const PIECE_PX = 768;

export function isWide({ box, pixelCount }: Omit<Region, 'runs'>, { beam }: Survey): boolean {
  return pixelCount > WIDE_BEAMS * Math.max(1, gaussianArea(beam)) || boxArea(box) > PIECE_PX ** 2;
}

function piecesOf({ box, runs }: Region): { box: Box; runs: Runs }[] {
  const equalParts = (length: number): number => Math.ceil(length / Math.ceil(length / PIECE_PX));
  return tileBox(box, equalParts(box.x1 - box.x0), equalParts(box.y1 - box.y0))
    .map((piece) => ({ box: piece, runs: intersectRuns(runs, runsOfBox(piece)) }))
    .filter((piece) => piece.runs.length > 0);
}

/** Calls `visit` with the planes around each piece of the island, and the island's runs within that piece. */
export function forEachPiece(
  island: Region,
  survey: Survey,
  noise: NoiseMap,
  visit: (planes: Planes, runs: Runs) => void,
): void {
  for (const { box, runs } of piecesOf(island)) {
    const window = patchBox({ box, pixelCount: island.pixelCount }, survey);
    withScratch(() => visit(readScene(survey, noise, window)(window), runs));
  }
}

export function fitWideIsland(island: Region, survey: Survey, noise: NoiseMap): GroupFit {
  const body = fitBroad(island, survey, noise, []);
  const peaks = fitPeaks(island, survey, noise, body);
  if (body.components.length === 0 || peaks.components.length === 0) return joinFits([body, peaks]);
  // The wings of the peaks had raised the body.
  return joinFits([fitBroad(island, survey, noise, peaks.components), peaks]);
}

function fitPeaks(island: Region, survey: Survey, noise: NoiseMap, body: BroadFit): GroupFit {
  const fits: GroupFit[] = [];
  forEachPiece(island, survey, noise, (planes, runs) => {
    subtractFrom(planes, joinFits([body, ...fits]).components);
    // No real body is a sum of a few Gaussians, and what is left of it must not pass for sources.
    addGaussians(planes.rms, body.components, body.roughness);
    const sigmas = dividePlane(cropPlane(planes.relief, planes.relief.box), planes.rms);
    const bright = intersectRuns(findRuns(sigmas, survey.islandSigma, survey.detectionSigma), runs);
    for (const region of seededRegions(bright, survey.leastIslandPixels)) {
      const fit = withScratch(() => fitIsland(cutPatch(sceneOf(planes), region, survey), survey));
      subtractFrom(planes, fit.components);
      fits.push(fit);
    }
  });
  return joinFits(fits);
}
