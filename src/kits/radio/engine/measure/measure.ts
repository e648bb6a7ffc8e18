import type { Box, Gaussian } from '../../../../numerics/geometry.js';
import { withScratch } from '../../../../numerics/memory.js';
import { listPixels } from '../../../../numerics/pixels.js';
import { addGaussians } from '../../../../numerics/plane.js';
import { countPixels, type Region } from '../../../../numerics/regions.js';
import { Wcs } from '../../model/wcs.js';
import { fitIsland } from '../fit/fit-island.js';
import type { Component, GroupFit, Remark } from '../fit/group.js';
import { cutPatch } from '../fit/patch.js';
import { fitOnSkirts } from '../fit/skirts.js';
import { fitWideIsland, forEachPiece, isWide } from '../fit/wide-island.js';
import type { NoiseMap } from '../noise/noise-map.js';
import { readScene, type Scene, subtractFrom } from '../scene.js';
import { beamAt, type Survey } from '../survey.js';
import { associate } from './associate.js';
import { type PackedIslands, unpackIslands } from './batches.js';
import { IslandSums } from './island-sums.js';
import { type MeasuredIsland, type Rows, toRows } from './rows.js';
import { type ChannelJob, measureSpectra } from './spectra.js';

export interface MeasureJob {
  survey: Survey;
  firstId: number;
  islands: PackedIslands;
  /** Covers the patches of all the islands. */
  window: Box;
  noise: NoiseMap;
  /** Empty unless the image is a cube. */
  channels: ChannelJob[];
  /** The wide Gaussians of other islands that reach these. */
  skirts: Gaussian[];
}

export interface Measurements extends Rows {
  remarks: (Remark & { island: number })[];
  unfittedIslands: number;
}

interface FittedIsland extends GroupFit {
  sums: IslandSums;
}

export function measureIslands({
  survey,
  firstId,
  islands: packed,
  window,
  noise,
  channels,
  skirts,
}: MeasureJob): Measurements {
  const wcs = new Wcs(survey.wcs);
  const regions = unpackIslands(packed);
  const local = regions.map(({ box }) => {
    const { x, y } = middleOf(box);
    const beam = beamAt(survey, x, y);
    return beam === survey.beam ? survey : { ...survey, beam };
  });
  const fits = withScratch(() => {
    if (isWide(regions[0], survey)) return [fitInPieces(regions[0], local[0], noise)];
    const scene = readScene(survey, noise, window);
    return regions.map((region, index) => withScratch(() => fitWhole(region, local[index], scene, skirts)));
  });

  const remarks: Measurements['remarks'] = [];
  const islands = fits.map((fit, index): MeasuredIsland => {
    const island = firstId + index;
    const reject = ({ x, y }: { x: number; y: number }, reason: string): void => {
      remarks.push({ island, outcome: 'rejected', x, y, reason });
    };
    for (const remark of fit.remarks) remarks.push({ island, ...remark });
    if (fit.components.length === 0 && fit.remarks.length === 0)
      reject(middleOf(regions[index].box), 'it has neither a significant peak nor a smooth body');
    const onSky: Component[] = [];
    for (const component of fit.components) {
      if (wcs.isOnSky(component.x, component.y)) onSky.push(component);
      else reject(component, 'its centre is not on the sky');
    }
    return {
      id: island,
      beam: local[index].beam,
      sources: associate(onSky, local[index]),
      columns: fit.sums.toColumns(local[index]),
    };
  });

  const groups = islands.map(({ sources }) => sources.map(({ parts }) => parts));
  const spectra = measureSpectra(groups, window, survey, channels);
  const unfittedIslands = islands.filter(({ sources }) => sources.length === 0).length;
  return { ...toRows(islands, spectra, wcs), remarks, unfittedIslands };
}

function fitWhole(region: Region, survey: Survey, scene: Scene, skirts: readonly Gaussian[]): FittedIsland {
  const patch = cutPatch((box) => subtractFrom(scene(box), skirts), region, survey);
  const { components, remarks } = skirts.length > 0 ? fitOnSkirts(patch, survey, skirts) : fitIsland(patch, survey);
  addGaussians(patch.relief, skirts);
  return { components, remarks, sums: new IslandSums().add(patch.islandPixels, patch) };
}

function fitInPieces(region: Region, survey: Survey, noise: NoiseMap): FittedIsland {
  const { components, remarks } = fitWideIsland(region, survey, noise);
  const sums = new IslandSums();
  forEachPiece(region, survey, noise, (planes, runs) => {
    addGaussians(planes.excess, components, -1);
    sums.add(listPixels({ runs, pixelCount: countPixels(runs) }, planes.excess), planes);
  });
  return { components, remarks, sums };
}

function middleOf({ x0, y0, x1, y1 }: Box): { x: number; y: number } {
  return { x: (x0 + x1 - 1) / 2, y: (y0 + y1 - 1) / 2 };
}
