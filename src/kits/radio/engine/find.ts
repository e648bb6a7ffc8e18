import { join } from 'node:path';
import type { Context, Products } from '../../../core/component.js';
import { measured } from '../../../core/metric.js';
import { runRound } from '../../../core/task.js';
import type { Runs } from '../../../numerics/regions.js';
import { withUnpacking } from '../formats/unpack.js';
import type { FindParameters } from '../parameters.js';
import { type FindRole, fileNameOf } from '../products.js';
import { findDiffuse } from './detect/diffuse.js';
import { findIslands } from './detect/islands.js';
import { type Field, prepareField } from './field.js';
import { type Inputs, openInputs } from './inputs.js';
import { measureForced } from './measure/forced.js';
import { measureAll } from './measure/round.js';
import { unpackModel } from './model.js';
import { medianRms } from './noise/noise-map.js';
import { Catalogues } from './products/catalogues.js';
import { writeDiagnostics } from './products/diagnostics.js';
import { paintImages } from './products/images.js';
import { DEFAULT_TILE, type TileSize } from './survey.js';

type FindContext = Pick<Context, 'inputs' | 'folder' | 'executor' | 'span' | 'signal'>;

/** About what a search costs on one thread. */
const MS_PER_PIXEL = 30e-6;

export interface SearchOptions {
  tileSize?: TileSize;
  /** False for a caller that writes a mask of its own. */
  writesMask?: boolean;
}

export interface Search extends Required<Pick<Products, 'metrics'>> {
  outputs: Record<string, string>;
  field: Field;
  islands: Runs;
  isFlatImageBlank: boolean;
}

export function run(parameters: FindParameters, context: FindContext, tileSize = DEFAULT_TILE): Promise<Products> {
  return withUnpacking(context, async (findPlainImage) => {
    const { metrics, outputs } = await search(
      await openInputs(context.inputs, parameters, findPlainImage),
      parameters,
      context,
      { tileSize },
    );
    return { metrics, outputs };
  });
}

export async function search(
  { image, flatImage, rmsMap, positions }: Inputs,
  parameters: FindParameters,
  { folder, executor, span }: FindContext,
  { tileSize = DEFAULT_TILE, writesMask = true }: SearchOptions,
): Promise<Search> {
  executor.foresee?.(MS_PER_PIXEL * image.width * image.height * image.channels.length);
  const rounds = { executor, tileSize };
  const outputs: Record<string, string> = {};
  const pathOf = (role: FindRole): string => {
    outputs[role] = join(folder, fileNameOf(role));
    return outputs[role];
  };
  const exported = (...roles: ('background' | 'model' | 'residual')[]): Record<string, string> =>
    Object.fromEntries(roles.filter((role) => parameters.export.includes(role)).map((role) => [role, pathOf(role)]));

  const field = await span('noise', () => prepareField(image, rmsMap, pathOf, parameters, rounds));
  const { survey, noise, estimatedBackground: background } = field;
  const diffuse =
    parameters.profile === 'continuum' && background
      ? await span('diffuse', () => findDiffuse(survey, { ...noise, background }, rounds))
      : new Int32Array();
  const { regions, runs, blankTiles } = await span('islands', () => findIslands(survey, noise, diffuse, rounds));

  const catalogues = new Catalogues(pathOf, parameters.export, field);
  const maps = { rms: pathOf('rms'), ...(writesMask && { mask: pathOf('mask') }), ...exported('background') };
  const painting = paintImages(maps, field, { blankTiles, islands: runs }, tileSize);
  const { model, remarks, unfittedIslands } = await measureAll(regions, field, catalogues, painting, executor);

  await runRound(executor, paintImages(exported('model', 'residual'), field, { model: unpackModel(model) }, tileSize));
  if (positions) await measureForced(pathOf('forced'), positions, field, unpackModel(model), executor);
  let isFlatImageBlank = false;
  if (flatImage) {
    await span('flat noise', async () => {
      const flat = await prepareField(flatImage, undefined, pathOf, { ...parameters, noise_jy: undefined }, rounds);
      isFlatImageBlank = !Number.isFinite(medianRms(flat.noise));
      await runRound(executor, paintImages({ rms: pathOf('flat-rms') }, flat, {}, tileSize));
    });
  }
  if (parameters.export.includes('preview')) {
    const { writePreview } = await import('./products/preview.js');
    await span('preview', () => writePreview(pathOf('preview'), field, unpackModel(model)));
  }

  const metrics = {
    islands: regions.length,
    unfitted_islands: unfittedIslands,
    sources: catalogues.sources.rowCount,
    gaussians: catalogues.gaussians.rowCount,
    median_rms_jy: measured(medianRms(noise), 'the image is blank or has no noise'),
  };
  writeDiagnostics(pathOf('diagnostics'), field, parameters, { assumptions: image.assumptions, metrics, remarks });
  return { metrics, outputs, field, islands: runs, isFlatImageBlank };
}
