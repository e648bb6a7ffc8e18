import { constants, copyFileSync, renameSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { singlePath } from '../../../core/artifact.js';
import type { Context, Products } from '../../../core/component.js';
import { InputError } from '../../../core/errors.js';
import { count } from '../../../core/words.js';
import { toJson, writeAtomically } from '../../../io/files.js';
import { polygonRuns } from '../../../numerics/polygon.js';
import { intersectRuns, type Runs } from '../../../numerics/regions.js';
import { search } from '../engine/find.js';
import { openInputs } from '../engine/inputs.js';
import { createImage } from '../formats/fits-image.js';
import { equinoxOf } from '../formats/fits-wcs.js';
import { readMaskOn } from '../formats/map.js';
import { Islands, writeWholeMask } from '../formats/mask.js';
import type { RadioImage } from '../formats/radio-image.js';
import { rasterBox } from '../formats/raster.js';
import { readSkyModel, type SkyModel } from '../formats/sky-model.js';
import { type FindPlainImage, withUnpacking } from '../formats/unpack.js';
import { readVertices } from '../formats/vertices.js';
import { Wcs } from '../model/wcs.js';
import type { FindParameters } from '../parameters.js';
import type { FILTER_ROLES, FilterParameters } from './declaration.js';
import { countComponents, groupByIsland, groupLike, middleOf, renameBright } from './selection.js';
import { writeDummyModel, writeModel } from './write-model.js';

type Outputs = Record<(typeof FILTER_ROLES)[number], string>;

interface Models {
  /** The true model and the bright sources. */
  truthful: SkyModel[];
  apparent?: SkyModel;
  warnings: string[];
}

function readModels({ inputs }: Context, { beam_ms }: FilterParameters): Models {
  if (!inputs['true-model'] && !inputs['bright-model'] && inputs['apparent-model'])
    throw new InputError(
      'an apparent model is filtered by the names of the true one; give --true-model too, even if it is the same file',
    );
  if (
    (inputs['true-model'] || inputs['bright-model']) &&
    !inputs['apparent-model'] &&
    (beam_ms.length > 0 || inputs['true-sky-image'])
  )
    throw new InputError(
      'without --apparent-model the true one would have to be attenuated by the beam of a Measurement Set, which only LSMTool does; give that model, or run LSMTool on the bdsf module of truthgate',
    );
  const warnings: string[] = [];
  const [own, bright, apparent] = ['true-model', 'bright-model', 'apparent-model'].map((role) => {
    const model = inputs[role] ? readSkyModel(singlePath(inputs, role)) : undefined;
    if (model?.spoiledRows)
      warnings.push(`left out ${count(model.spoiledRows, 'row')} with a NaN from ${singlePath(inputs, role)}`);
    return model;
  });
  const truthful = [own, own && bright ? renameBright(bright, own) : bright].filter((model) => model !== undefined);
  return { truthful, apparent, warnings };
}

function readSector(path: string, image: RadioImage): Runs {
  const wcs = new Wcs(image.wcs);
  const corners = readVertices(path).map((vertex) => wcs.toPixel(...vertex));
  const runs = corners.flat().every(Number.isFinite) ? polygonRuns(corners, rasterBox(image)) : new Int32Array();
  if (runs.length === 0)
    throw new InputError(
      `${path}: this polygon holds no pixel of ${image.name}; its vertices must be RA and Dec in degrees`,
    );
  return runs;
}

/** Rapthor's names. */
function nameOutputs(folder: string, root: string, searched: string): Outputs {
  const named = (ending: string): string => join(folder, `${root}.${ending}`);
  return {
    'true-model': named('true_sky.txt'),
    'apparent-model': named('apparent_sky.txt'),
    sources: named('source_catalog.fits'),
    rms: named('true_sky_rms.fits'),
    'flat-rms': named('flat_noise_rms.fits'),
    mask: join(folder, `${basename(searched)}.mask.fits`),
    diagnostics: named('finder_diagnostics.json'),
    'image-diagnostics': named('image_diagnostics.json'),
  };
}

async function filter(
  parameters: FilterParameters,
  context: Context,
  findPlainImage: FindPlainImage,
): Promise<Products> {
  const { inputs, folder, span } = context;
  const { detection_sigma, island_sigma, profile, background, root, filter_by_mask } = parameters;
  const finding: FindParameters = { detection_sigma, island_sigma, profile, background, export: [], map_axes: 4 };
  const images: Context['inputs'] = inputs['true-sky-image']
    ? { image: inputs['true-sky-image'], 'flat-image': inputs.image }
    : { image: inputs.image };
  const opened = await openInputs(images, finding, findPlainImage);
  const { image } = opened;
  if (equinoxOf(image.wcs) !== 2000)
    throw new InputError(`${image.name}: sky models are in J2000, and this image is not; regrid it`);
  const sector = inputs.vertices ? readSector(singlePath(inputs, 'vertices'), image) : undefined;
  const givenMask = inputs.mask ? readMaskOn(await findPlainImage(singlePath(inputs, 'mask')), image) : undefined;
  const { truthful, apparent, warnings } = await span('read models', () => readModels(context, parameters));

  const found = await search(opened, finding, context, { writesMask: false });
  if (typeof found.metrics.median_rms_jy !== 'number') warnings.push(`${image.name} is blank or has no noise`);
  else if (found.isFlatImageBlank)
    throw new InputError(`${opened.flatImage?.name} is blank or has no noise, though the true-sky image is not`);
  const outputs = nameOutputs(folder, root, image.name);
  for (const role of ['sources', 'rms', 'diagnostics'] as const) renameSync(found.outputs[role], outputs[role]);
  if (opened.flatImage) renameSync(found.outputs['flat-rms'], outputs['flat-rms']);
  else copyFileSync(outputs.rms, outputs['flat-rms'], constants.COPYFILE_FICLONE);
  for (const path of Object.values(found.outputs)) rmSync(path, { force: true });
  writeAtomically(outputs['image-diagnostics'], toJson({ nsources: found.metrics.sources }));

  const whole = givenMask ?? found.islands;
  const islands = new Islands(sector ? intersectRuns(whole, sector) : whole);
  const mask = createImage(outputs.mask, image.width, image.height, -32, found.field.imageCards);
  await span('mask', () => writeWholeMask(mask, islands.runs));

  const wcs = new Wcs(image.wcs);
  const patches = await span('group', () => groupByIsland(truthful, islands, wcs, !filter_by_mask));
  await span('write models', () => {
    const middles = new Map(patches.map((patch) => [patch.name, middleOf(patch, truthful)]));
    const alike = apparent ? groupLike(apparent, truthful, patches) : patches;
    // Bright sources were not imaged, and so are in no apparent model.
    const [wanted, matched] = [countComponents(patches, 1), countComponents(alike)];
    if (matched === 0 && wanted > 0)
      throw new InputError(
        `${singlePath(inputs, 'apparent-model')} has none of the names that were kept of the true model`,
      );
    if (matched < wanted)
      warnings.push(`the apparent model has only ${matched} of the ${wanted} components that were kept`);
    else if (matched === 0 && patches.length > 0)
      warnings.push('only bright sources are kept, so the apparent model holds one dummy source');
    for (const [path, models, own] of [
      [outputs['true-model'], truthful, patches],
      [outputs['apparent-model'], apparent ? [apparent] : truthful, alike],
    ] as const)
      if (own.length > 0) writeModel(path, models, own, middles);
      else writeDummyModel(path, wcs.toSky(image.width / 2, image.height / 2));
  });
  const metrics = {
    ...found.metrics,
    components: truthful.reduce((sum, { raDeg }) => sum + raDeg.length, 0),
    kept_components: countComponents(patches),
    patches: patches.length,
  };
  if (patches.length === 0) warnings.push('no component is kept, so the sky models hold one dummy source');
  return { outputs, metrics, warnings };
}

export function run(parameters: FilterParameters, context: Context): Promise<Products> {
  return withUnpacking(context, (findPlainImage) => filter(parameters, context, findPlainImage));
}
