import { join } from 'node:path';
import type { Context, Products } from '../../../core/component.js';
import { type Figure, pointSeries } from '../../../core/figure.js';
import { measured } from '../../../core/metric.js';
import { filterRadially, forwardResized, inverse } from '../../../numerics/fourier.js';
import { taper } from '../../../numerics/grids.js';
import { withScratch } from '../../../numerics/memory.js';
import { readItems, requirePart } from '../formats/items.js';
import { withMrc } from '../formats/mrc.js';
import { stemOf } from '../formats/names.js';
import { writeTiles } from '../formats/picture.js';
import { rootMeanSquare } from './by-micrograph.js';
import type { PickParameters } from './declarations.js';
import { listMicrographs } from './micrographs.js';
import { type Field, matchFields, pixelOfA, writeSpoiled } from './pairing.js';

const PICTURE_SIDE = 384;

function mistakesOf({ found, truth, pairs }: Field): number {
  return found.length + truth.length - 2 * pairs.length;
}

async function pickFigure(field: Field, { truth, folder }: Context): Promise<Figure> {
  const [lefts, rights] = [
    new Set(field.pairs.map(({ left }) => left)),
    new Set(field.pairs.map(({ right }) => right)),
  ];
  const series = [
    pointSeries(
      'found',
      'ring',
      field.found.filter((_, place) => lefts.has(place)),
    ),
    pointSeries(
      'missed',
      'square',
      field.truth.filter((_, place) => !rights.has(place)),
    ),
    pointSeries(
      'false',
      'cross',
      field.found.filter((_, place) => !lefts.has(place)),
    ),
  ];
  const figure = {
    title: `Picks on ${field.name}`,
    caption: 'The micrograph with the most mistakes, without its noise.',
  };
  const path = listMicrographs(truth.micrographs ?? {}).find((each) => stemOf(each) === field.name);
  if (!path)
    return { ...figure, caption: undefined, chart: { x: { label: 'x (px)' }, y: { label: 'y (px)' }, series } };
  return withMrc([path], ([file]) =>
    withScratch(() => {
      const [width, height] = file.size;
      const spectrum = forwardResized(file.readImage(0), [
        PICTURE_SIDE,
        Math.round((PICTURE_SIDE * height) / width),
        1,
      ]);
      filterRadially(spectrum, (frequency) => taper(frequency, 0, 0.4));
      const image = writeTiles(join(folder, 'micrograph.png'), [[inverse(spectrum).data]], PICTURE_SIDE);
      return {
        ...figure,
        image,
        chart: { x: { label: 'x (px)', range: [0, width] }, y: { label: 'y (px)', range: [0, height] }, series },
      };
    }),
  );
}

export async function run(parameters: PickParameters, context: Context): Promise<Products> {
  const [found, truth] = [
    await readItems(context.inputs.picks, parameters.flip_y),
    await readItems(context.truth.picks),
  ];
  const fields = await matchFields(found, truth, parameters, context);
  const errors = fields.flatMap(({ pairs }) => pairs.map(({ apartA }) => apartA));
  const picks = fields.reduce((sum, field) => sum + field.found.length, 0);
  const worst = fields.reduce((most, field) => (mistakesOf(field) > mistakesOf(most) ? field : most), fields[0]);
  return {
    metrics: {
      picks,
      pick_recall: measured(errors.length / truth.length, 'there are no true particles'),
      pick_precision: measured(errors.length / picks, 'nothing was picked'),
      centring_error_rms_a: measured(rootMeanSquare(errors), 'no pick is a particle'),
    },
    totals: { pick_recall: truth.length },
    figures: context.wantsFigures && worst ? [await pickFigure(worst, context)] : undefined,
  };
}

export async function spoil(
  control: string,
  { radius_a, scale, flip_y, pixel_a }: PickParameters,
  context: Context,
): Promise<string> {
  const picks = requirePart(await readItems(context.inputs.picks, flip_y), 'at', 'coordinates');
  if (control === 'drop-picks')
    return writeSpoiled(
      picks.filter((_, row) => row % 2),
      context,
    );
  if (control === 'double-picks') return writeSpoiled([...picks, ...picks], context);
  const stepPx = (0.7 * radius_a) / pixelOfA(await readItems(context.truth.picks), pixel_a) / scale;
  return writeSpoiled(
    picks.map((pick) => ({ ...pick, at: [pick.at[0] + stepPx, pick.at[1]] })),
    context,
  );
}
