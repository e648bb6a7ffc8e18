import { join } from 'node:path';
import type { Context, Products } from '../../../core/component.js';
import { InputError } from '../../../core/errors.js';
import { runRound, tasksOf } from '../../../core/task.js';
import { gaussianBox, growBox, tileBox } from '../../../numerics/geometry.js';
import { GAUSSIAN_REACH_SIGMAS } from '../../../numerics/plane.js';
import { seedWords } from '../../../numerics/random.js';
import { createImage } from '../formats/fits-image.js';
import { type Raster, rasterBox, windowBytes } from '../formats/raster.js';
import { planeCards } from '../formats/sky-plane.js';
import { toEllipse } from '../model/beam.js';
import { centredWcs, Wcs } from '../model/wcs.js';
import type { SkyParameters } from '../parameters.js';
import { beamShape, populate } from './population.js';
import type * as render from './render.js';
import { writeTruth } from './truth-table.js';

const task = tasksOf<typeof render>('radio');

const STRIP_PIXELS = 1 << 19;
const LEAST_STRIP_ROWS = 64;
/** Other finders refuse an image without a frequency. This is LOFAR's usual one. */
const FREQUENCY_HZ = 144e6;

export async function run(sky: SkyParameters, { folder, seed, executor }: Context): Promise<Products> {
  const [width, height] = sky.size;
  const coordinates = centredWcs({ width, height }, sky.centre_deg, sky.pixel_arcsec / 3600);
  const wcs = new Wcs(coordinates);
  if (Number.isNaN(wcs.toSky(-1, -1)[0]))
    throw new InputError('the field reaches beyond the horizon; reduce size or pixel_arcsec');
  const cards = planeCards(coordinates, toEllipse(beamShape(sky), coordinates.degreesPerPixel), FREQUENCY_HZ);
  const create = (name: string): Raster => createImage(join(folder, name), width, height, -32, cards);
  const raster = create('image.fits');
  const maps = sky.maps ? { emission: create('true-emission.fits'), rms: create('true-rms.fits') } : undefined;

  const sources = populate(sky, seed);
  const stripRows = Math.max(LEAST_STRIP_ROWS, Math.floor(STRIP_PIXELS / width));
  const [firstKey, secondKey] = seedWords(seed, 'radio/sky noise');
  const jobs = tileBox(rasterBox(raster), width, stripRows).map(
    (strip): render.StripJob => ({ raster, maps, strip, sky, noiseKeys: [firstKey, secondKey], sources: [] }),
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

  const truth = {
    sources: writeTruth(join(folder, 'truth.fits'), sources, coordinates, beamShape(sky)),
    ...(maps && { emission: maps.emission.path, rms: maps.rms.path }),
  };
  return { outputs: { image: raster.path }, truth };
}

/** White noise with a border for the smoothing, two smoothed planes, and the bytes to write. */
function stripBytes({ raster, strip, sky }: render.StripJob): number {
  return windowBytes(raster, growBox(strip, Math.ceil(1.4 * Math.max(...sky.beam_px)) + 1), 4.1);
}
