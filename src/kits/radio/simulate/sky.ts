import { join } from 'node:path';
import type { Context, Products } from '../../../core/component.js';
import { InputError } from '../../../core/errors.js';
import { runRound, tasksOf } from '../../../core/task.js';
import { gaussianBox, growBox, tileBox } from '../../../numerics/geometry.js';
import { GAUSSIAN_REACH_SIGMAS } from '../../../numerics/plane.js';
import { seedWords } from '../../../numerics/random.js';
import { beamCards } from '../formats/fits-beam.js';
import { createImage } from '../formats/fits-image.js';
import { packRows, TableWriter, type TypedColumn } from '../formats/fits-table.js';
import { frameCards, wcsCards } from '../formats/fits-wcs.js';
import { rasterBox, windowBytes } from '../formats/raster.js';
import { gaussianArea, toEllipse } from '../model/beam.js';
import { centredWcs, Wcs } from '../model/wcs.js';
import type { SkyParameters } from '../parameters.js';
import { beamShape, populate, type TrueSource } from './population.js';
import type * as render from './render.js';

const task = tasksOf<typeof render>('radio');

const STRIP_PIXELS = 1 << 19;
const LEAST_STRIP_ROWS = 64;
/** Other finders refuse an image without a frequency. This is LOFAR's usual one. */
const FREQUENCY_HZ = 144e6;

const TRUTH_COLUMNS: TypedColumn[] = [
  { name: 'Source_id', format: 'J' },
  ...Object.entries({
    RA: 'deg',
    DEC: 'deg',
    Total_flux: 'Jy',
    Peak_flux: 'Jy/beam',
    Maj: 'deg',
    Min: 'deg',
    PA: 'deg',
    Xposn: 'pix',
    Yposn: 'pix',
    SNR: undefined,
  }).map(([name, unit]): TypedColumn => ({ name, unit, format: 'D' })),
];

export async function run(sky: SkyParameters, { folder, seed, executor }: Context): Promise<Products> {
  const [width, height] = sky.size;
  const coordinates = centredWcs({ width, height }, sky.centre_deg, sky.pixel_arcsec / 3600);
  const wcs = new Wcs(coordinates);
  if (Number.isNaN(wcs.toSky(-1, -1)[0]))
    throw new InputError('the field reaches beyond the horizon; reduce size or pixel_arcsec');
  const beam = beamCards(toEllipse(beamShape(sky), coordinates.degreesPerPixel));
  const frequency = { real: FREQUENCY_HZ };
  const cards = { BUNIT: 'Jy/beam', ...wcsCards(coordinates), ...beam, RESTFRQ: frequency, FREQ: frequency };
  const raster = createImage(join(folder, 'image.fits'), width, height, -32, cards);

  const sources = populate(sky, seed);
  const stripRows = Math.max(LEAST_STRIP_ROWS, Math.floor(STRIP_PIXELS / width));
  const [firstKey, secondKey] = seedWords(seed, 'radio/sky noise');
  const jobs = tileBox(rasterBox(raster), width, stripRows).map(
    (strip): render.StripJob => ({ raster, strip, sky, noiseKeys: [firstKey, secondKey], sources: [] }),
  );
  for (const source of sources) {
    const { y0, y1 } = gaussianBox(source, GAUSSIAN_REACH_SIGMAS);
    for (let strip = Math.max(0, Math.floor(y0 / stripRows)); strip < jobs.length && strip * stripRows < y1; strip++)
      jobs[strip].sources.push(source);
  }
  await runRound(
    executor,
    jobs.map((job) => task('renderStrip', job, stripBytes(job))),
  );

  const truthPath = join(folder, 'truth.fits');
  const table = new TableWriter(truthPath, TRUTH_COLUMNS, { EXTNAME: 'TRUTH', ...beam, ...frameCards(coordinates) });
  table.append(
    packRows(
      TRUTH_COLUMNS,
      sources.map((source, index) => truthRow(source, index, sky, wcs)),
    ),
  );
  table.finish();
  return { outputs: { image: raster.path }, truth: { sources: truthPath } };
}

/** White noise with a border for the smoothing, two smoothed planes, and the bytes to write. */
function stripBytes({ raster, strip, sky }: render.StripJob): number {
  return windowBytes(raster, growBox(strip, Math.ceil(1.4 * Math.max(...sky.beam_px)) + 1), 4.1);
}

function truthRow(
  { x, y, amplitude, shape, snr }: TrueSource,
  index: number,
  sky: SkyParameters,
  wcs: Wcs,
): Record<string, number> {
  const [RA, DEC] = wcs.toSky(x, y);
  const { majorDeg, minorDeg, paDeg } = toEllipse(shape, wcs.scaleAt(x, y));
  const Total_flux = (amplitude * gaussianArea(shape)) / gaussianArea(beamShape(sky));
  return {
    Source_id: index,
    RA,
    DEC,
    Total_flux,
    Peak_flux: amplitude,
    Maj: majorDeg,
    Min: minorDeg,
    PA: paDeg,
    Xposn: x,
    Yposn: y,
    SNR: snr,
  };
}
