import { type Box, boxArea } from '../../../numerics/geometry.js';
import { bytes, withScratch } from '../../../numerics/memory.js';
import { interpolateMesh } from '../../../numerics/mesh.js';
import { standardise } from '../../../numerics/plane.js';
import { findRuns, labelRuns, mergeRuns, RUN_LENGTH, type Runs } from '../../../numerics/regions.js';
import { type Raster, writeRows, writeWindow } from '../formats/fits-image.js';
import type { NoiseMap } from './noise-map.js';
import type { Survey } from './survey.js';
import { readSearchWindow } from './window.js';

export interface DetectJob {
  survey: Survey;
  tile: Box;
  noise: NoiseMap;
  rmsImage: Raster;
}

/** Writes the tile of the RMS map, and returns the runs of every region that is, or may continue into, an island. */
export function detectTile({ survey, tile, noise, rmsImage }: DetectJob): Runs {
  return withScratch(() => {
    const { image, bridged } = readSearchWindow(survey, tile);
    const rms = interpolateMesh(noise.rms, tile);
    standardise(bridged, interpolateMesh(noise.background, tile), rms, image);
    writeWindow(rmsImage, rms);
    const touchesEdge = ({ x0, y0, x1, y1 }: Box): boolean =>
      x0 === tile.x0 || y0 === tile.y0 || x1 === tile.x1 || y1 === tile.y1;
    const regions = labelRuns(
      findRuns(bridged, survey.islandSigma, survey.detectionSigma),
      ({ seeded, box }) => seeded || touchesEdge(box),
    );
    return mergeRuns(regions.map(({ runs }) => runs));
  });
}

/** `islands` are those that overlap the tile. */
export function writeMaskTile({ maskImage, tile, islands }: { maskImage: Raster; tile: Box; islands: Runs[] }): void {
  withScratch(() => {
    const mask = bytes(boxArea(tile)).fill(0);
    for (const runs of islands) {
      for (let run = 0; run < runs.length; run += RUN_LENGTH) {
        const [start, end] = [Math.max(runs[run + 1], tile.x0), Math.min(runs[run + 2], tile.x1)];
        const rowStart = (runs[run] - tile.y0) * (tile.x1 - tile.x0) - tile.x0;
        if (runs[run] >= tile.y0 && runs[run] < tile.y1 && start < end) mask.fill(1, rowStart + start, rowStart + end);
      }
    }
    writeRows(maskImage, tile, mask);
  });
}
