// Finds room for sources in a real image.
import { InputError } from '../../../core/errors.js';
import { growBox } from '../../../numerics/geometry.js';
import { withScratch } from '../../../numerics/memory.js';
import { indexOf } from '../../../numerics/plane.js';
import { seededUniform } from '../../../numerics/random.js';
import { type Raster, readWindow } from '../formats/raster.js';
import type { SkyPlane } from '../formats/sky-plane.js';
import { fullWidths } from '../model/beam.js';
import { NegativeNoise } from '../score/negative-noise.js';
import type { InjectParameters } from './declarations.js';
import type { TrueSource } from './population.js';

const APART_BEAMS = 8;
const BORDER_BEAMS = 5;
const CLEAR_BEAMS = 2;
const EMISSION_SIGMA = 3;
/** Between pixels, a narrower source would show far less than its peak. So it is put on one, and kept as far from others. */
const LEAST_SAMPLED_BEAM_PX = 2.5;
/** Random darts fill a plane to within a few per cent of their limit after this many for each source that fits. */
const DARTS_PER_PLACE = 200;

/** Of emission, and of blanks, which are a border like any other. */
function isClear(raster: Raster, beamPx: number, x: number, y: number, noiseJy: number): boolean {
  const [column, row] = [Math.round(x), Math.round(y)];
  return withScratch(() => {
    const window = readWindow(
      raster,
      growBox({ x0: column, y0: row, x1: column + 1, y1: row + 1 }, Math.floor(BORDER_BEAMS * beamPx)),
    );
    const reach = Math.ceil(CLEAR_BEAMS * beamPx);
    for (let dy = -reach; dy <= reach; dy++)
      for (let dx = -reach; dx <= reach; dx++)
        if (
          Math.hypot(dx, dy) <= reach &&
          window.data[indexOf(window, column + dx, row + dy)] >= EMISSION_SIGMA * noiseJy
        )
          return false;
    return !window.hasBlanks;
  });
}

/** Equally many of each SNR, which is their peak over the noise of the negative pixels. */
export function placeSources(sky: SkyPlane, { snr_levels, per_level }: InjectParameters, seed: number): TrueSource[] {
  const { raster, beamShape, image, wcs } = sky;
  const beamPx = Math.max(sky.beamPx, LEAST_SAMPLED_BEAM_PX);
  const place = fullWidths(beamShape).minor < LEAST_SAMPLED_BEAM_PX ? Math.round : Number;
  const noise = new NegativeNoise(sky);
  if (!noise.isMeasured) throw new InputError(`${image.name}: it has too few negative pixels to tell its noise`);
  const uniform = seededUniform(seed, 'radio/inject');
  const [apartPx, borderPx, wanted] = [APART_BEAMS * beamPx, BORDER_BEAMS * beamPx, per_level * snr_levels.length];
  const hasRoom = Math.min(raster.width, raster.height) - 1 > 2 * borderPx;
  const darts = hasRoom ? DARTS_PER_PLACE * Math.min(wanted, (raster.width * raster.height) / apartPx ** 2) : 0;
  const sources: TrueSource[] = [];
  const bands = new Map<number, TrueSource[]>();
  for (let dart = 0; dart < darts && sources.length < wanted; dart++) {
    const [x, y] = [raster.width, raster.height].map((side) => place(uniform(borderPx, side - 1 - borderPx)));
    const band = Math.floor(y / apartPx);
    const isCrowded = [band - 1, band, band + 1].some((near) =>
      bands.get(near)?.some((other) => Math.hypot(other.x - x, other.y - y) < apartPx),
    );
    if (isCrowded || !wcs.isOnSky(x, y) || !isClear(raster, beamPx, x, y, noise.at(x, y))) continue;
    const snr = snr_levels[sources.length % snr_levels.length];
    const source = { x, y, snr, shape: beamShape, amplitude: snr * noise.at(x, y) };
    sources.push(source);
    bands.set(band, [...(bands.get(band) ?? []), source]);
  }
  if (sources.length < snr_levels.length)
    throw new InputError(
      `${image.name}: it has room for ${sources.length} sources clear of its emission, and ${snr_levels.length} levels of SNR need one each`,
    );
  return sources.slice(0, sources.length - (sources.length % snr_levels.length));
}
