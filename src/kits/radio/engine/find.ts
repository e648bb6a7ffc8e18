import { join } from 'node:path';
import { singlePath } from '../../../core/artifact.js';
import type { Context, Products } from '../../../core/component.js';
import { measured } from '../../../core/metric.js';
import { runRound, tasksOf } from '../../../core/task.js';
import { toJson, writeAtomically } from '../../../io/files.js';
import { boxArea } from '../../../numerics/geometry.js';
import type { Mesh } from '../../../numerics/mesh.js';
import { createImage } from '../formats/fits-image.js';
import { frameCards, wcsCards } from '../formats/fits-wcs.js';
import { beamCards, openRadioImage } from '../formats/radio-image.js';
import { fullWidths } from '../model/beam.js';
import type { FindParameters } from '../parameters.js';
import { detectBytes, maskBytes, measureBytes } from './budget.js';
import { Catalogues } from './catalogues.js';
import type * as detect from './detect.js';
import { batchIslands, type Island, joinIslands, runsByTile } from './islands.js';
import type * as measure from './measure.js';
import { measureNoise, noiseAround } from './noise-map.js';
import { patchBox } from './patch.js';
import { DEFAULT_TILE, planSurvey, type TileSize, tilesOf } from './survey.js';

const task = tasksOf<typeof detect & typeof measure>('radio');

const DIAGNOSTICS_VERSION = 1;
/** An island's patch takes up to 80 bytes a pixel. No compact source comes near this. */
const LARGEST_ISLAND_BOX = 4096 * 4096;

/** Rounds of tasks: two measure the noise, one detects, one writes the mask and one fits. */
export async function run(
  parameters: FindParameters,
  { inputs, folder, executor, span }: Pick<Context, 'inputs' | 'folder' | 'executor' | 'span'>,
  tileSize: TileSize = DEFAULT_TILE,
): Promise<Products> {
  const image = openRadioImage(singlePath(inputs, 'image'), parameters);
  const survey = planSurvey(image, parameters);
  const tiles = tilesOf(survey, tileSize);
  const { width, height } = image.raster;
  const cards = { ...wcsCards(image.wcs), ...beamCards(image.beam) };

  const noise = await span('noise', () => measureNoise(survey, tiles, executor));
  if (parameters.background === 'zero') noise.background.values.fill(0);

  const rmsImage = createImage(join(folder, 'rms.fits'), width, height, -32, { BUNIT: 'Jy/beam', ...cards });
  const detections = tiles.map((tile) =>
    task('detectTile', { survey, tile, noise: noiseAround(noise, tile), rmsImage }, detectBytes(survey, tile)),
  );
  const islands = await span('islands', async () => joinIslands(await runRound(executor, detections), survey));

  const maskImage = createImage(join(folder, 'mask.fits'), width, height, 8, cards);
  const maskTiles = runsByTile(islands, tiles).map((runs, index) => ({ maskImage, tile: tiles[index], islands: runs }));
  await runRound(
    executor,
    maskTiles.filter((job) => job.islands.length > 0).map((job) => task('writeMaskTile', job, maskBytes(job.tile))),
  );

  const isTooLarge = ({ box }: Island): boolean => boxArea(box) > LARGEST_ISLAND_BOX;
  const rejected = islands.filter(isTooLarge).map(({ id, box }) => {
    return {
      island: id,
      x: (box.x0 + box.x1) / 2,
      y: (box.y0 + box.y1) / 2,
      reason: `the island spans over ${LARGEST_ISLAND_BOX} pixels`,
    };
  });
  let unfittedIslands = rejected.length;
  const fits = batchIslands(islands.filter((island) => !isTooLarge(island))).map((batch) => {
    const window = patchBox(batch.box, survey);
    return task(
      'measureIslands',
      { survey, islands: batch.islands, window, noise: noiseAround(noise, window) },
      measureBytes(survey, batch),
    );
  });
  const catalogues = new Catalogues(folder, { ...beamCards(image.beam), ...frameCards(image.wcs) });
  for await (const measurements of executor.map(fits)) {
    catalogues.append(measurements);
    for (const rejection of measurements.rejected) rejected.push(rejection);
    unfittedIslands += measurements.unfittedIslands;
  }
  catalogues.finish();

  const metrics = {
    islands: islands.length,
    unfitted_islands: unfittedIslands,
    sources: catalogues.sources.rowCount,
    gaussians: catalogues.gaussians.rowCount,
    median_rms_jy: measured(medianOf(noise.rms), 'the image is blank or has no noise'),
  };
  const diagnostics = join(folder, 'diagnostics.json');
  const { raster: _raster, wcs: _wcs, beam, ...settings } = survey;
  writeAtomically(
    diagnostics,
    toJson({
      formatVersion: DIAGNOSTICS_VERSION,
      image: { width, height, beam: image.beam, beamPx: fullWidths(beam), assumptions: image.assumptions },
      settings: { profile: parameters.profile, background: parameters.background, ...settings },
      metrics,
      rejected,
    }),
  );
  return { metrics, outputs: { ...catalogues.paths, rms: rmsImage.path, mask: maskImage.path, diagnostics } };
}

function medianOf({ values }: Mesh): number {
  return values.toSorted()[values.length >> 1];
}
