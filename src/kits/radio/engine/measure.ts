import type { Box } from '../../../numerics/geometry.js';
import { withScratch } from '../../../numerics/memory.js';
import { meanOver, rmsOver } from '../../../numerics/pixels.js';
import { gaussianArea } from '../model/beam.js';
import { Wcs } from '../model/wcs.js';
import { associate, type Source } from './associate.js';
import { describe } from './describe.js';
import { fitIsland } from './fit-island.js';
import type { Rejection } from './group.js';
import type { Island } from './islands.js';
import type { NoiseMap } from './noise-map.js';
import { cutPatch, type Patch, readScene } from './patch.js';
import type { Survey } from './survey.js';

export interface MeasureJob {
  survey: Survey;
  islands: Island[];
  /** Covers the patches of all the islands. */
  window: Box;
  noise: NoiseMap;
}

/** Catalogue rows, one after another. Source and Gaussian ids count from 0 within the batch. */
export interface Measurements {
  sources: Float64Array;
  gaussians: Float64Array;
  rejected: (Rejection & { island: number })[];
  unfittedIslands: number;
}

export function measureIslands({ survey, islands, window, noise }: MeasureJob): Measurements {
  const wcs = new Wcs(survey.wcs);
  const rows = new Rows(survey, wcs);
  const rejected: Measurements['rejected'] = [];
  let unfittedIslands = 0;
  withScratch(() => {
    const scene = readScene(survey, noise, window);
    for (const island of islands) {
      withScratch(() => {
        const patch = cutPatch(scene, island, survey);

        const sources: Source[] = [];
        for (const group of fitIsland(patch, survey)) {
          const offSky = group.components.filter(({ x, y }) => Number.isNaN(wcs.toSky(x, y)[0]));
          sources.push(...associate(group.components.filter((component) => !offSky.includes(component))));
          const rejections = [
            ...group.rejected,
            ...offSky.map(({ x, y }) => ({ x, y, reason: 'its centre is not on the sky' })),
          ];
          rejected.push(...rejections.map((rejection) => ({ island: island.id, ...rejection })));
        }
        const statistics = islandStatistics(patch, survey);
        for (const source of sources) rows.add(source, island.id, sources.length > 1, statistics);
        if (sources.length === 0) unfittedIslands++;
      });
    }
  });
  return {
    sources: new Float64Array(rows.sources),
    gaussians: new Float64Array(rows.gaussians),
    rejected,
    unfittedIslands,
  };
}

type IslandStatistics = Record<
  'fluxJy' | 'fluxErrorJy' | 'rms' | 'background' | 'residualRms' | 'residualMean',
  number
>;

/** For a patch whose components have been subtracted, so that its excess is the residual. */
function islandStatistics(
  { islandPixels, relief, excess, rms, background }: Patch,
  { beam }: Survey,
): IslandStatistics {
  // When the beam is smaller than a pixel, a point source's pixel already holds its whole flux.
  const beams = islandPixels.length / Math.max(1, gaussianArea(beam));
  const meanRms = meanOver(islandPixels, rms);
  const residualMean = meanOver(islandPixels, excess);
  return {
    fluxJy: meanOver(islandPixels, relief) * beams,
    fluxErrorJy: meanRms * Math.sqrt(beams),
    rms: meanRms,
    background: meanOver(islandPixels, background),
    residualRms: rmsOver(islandPixels, excess, residualMean),
    residualMean,
  };
}

/** Collects rows in the order of `columns.ts`. */
class Rows {
  readonly sources: number[] = [];
  readonly gaussians: number[] = [];
  readonly #survey: Survey;
  readonly #wcs: Wcs;
  #sourceCount = 0;
  #gaussianCount = 0;

  constructor(survey: Survey, wcs: Wcs) {
    this.#survey = survey;
    this.#wcs = wcs;
  }

  add({ parts, whole, summit }: Source, islandId: number, sharesIsland: boolean, statistics: IslandStatistics): void {
    const { fluxJy, fluxErrorJy, rms, background, residualRms, residualMean } = statistics;
    const island = [fluxJy, fluxErrorJy, rms, background, residualRms, residualMean];
    const code = (parts.length > 1 ? 'M' : sharesIsland ? 'C' : 'S').charCodeAt(0);
    const id = this.#sourceCount++;
    const overall = describe(whole, this.#survey.beam, this.#wcs);
    const [, raErrorDeg, , decErrorDeg] = overall.position;
    const [raDeg, decDeg] = this.#wcs.toSky(summit.x, summit.y);
    const peakFlux = parts.length > 1 ? [summit.amplitude, whole.rms] : overall.peakFlux;
    this.sources.push(
      id,
      islandId,
      ...overall.position,
      ...overall.totalFlux,
      ...peakFlux,
      raDeg,
      raErrorDeg,
      decDeg,
      decErrorDeg,
      ...overall.shapes,
      ...island,
      code,
    );
    for (const part of parts) {
      const own = part === whole ? overall : describe(part, this.#survey.beam, this.#wcs);
      this.gaussians.push(
        this.#gaussianCount++,
        islandId,
        id,
        0,
        ...own.position,
        ...own.totalFlux,
        ...own.peakFlux,
        ...own.pixel,
        ...own.shapes,
        ...island,
        rms,
        background,
        code,
      );
    }
  }
}
