import { addShapes, type Covariance, fromAxes, type Gaussian } from '../../../numerics/geometry.js';
import { seededUniform, type Uniform } from '../../../numerics/random.js';
import { FWHM_PER_SIGMA } from '../model/beam.js';
import { RADIAN_DEG } from '../model/sphere.js';
import type { SkyParameters } from '../parameters.js';

export interface TrueSource extends Gaussian {
  snr: number;
}

const DEFAULT_PIXELS_PER_SOURCE = 64 * 64;

function shapeOf(sigmasPx: readonly [number, number], angleDeg: number): Covariance {
  return fromAxes({
    majorVariance: sigmasPx[0] ** 2,
    minorVariance: sigmasPx[1] ** 2,
    angleRad: angleDeg / RADIAN_DEG,
  });
}

export function beamShape({ beam_px: [major, minor], beam_angle_deg }: SkyParameters): Covariance {
  return shapeOf([major / FWHM_PER_SIGMA, minor / FWHM_PER_SIGMA], beam_angle_deg);
}

/** Runs from -1/2 at the left edge to 1/2 at the right. */
function across(x: number, { size: [width] }: SkyParameters): number {
  return (x + 0.5) / width - 0.5;
}

export function rmsAt(x: number, sky: SkyParameters): number {
  return sky.noise_jy * (1 + sky.noise_gradient * across(x, sky));
}

export function backgroundAt(x: number, sky: SkyParameters): number {
  return sky.noise_jy * (sky.background_sigma + sky.background_gradient_sigma * across(x, sky));
}

/** The placed sources, then the random ones on a jittered grid. */
export function populate(sky: SkyParameters, seed: number): TrueSource[] {
  const beam = beamShape(sky);
  const source = (x: number, y: number, snr: number, shape: Covariance): TrueSource => ({
    x,
    y,
    snr,
    shape,
    amplitude: snr * rmsAt(x, sky),
  });
  const sources = sky.placed.map(({ x, y, snr, sigma_px, angle_deg }) =>
    source(x, y, snr, sigma_px ? shapeOf(sigma_px, angle_deg) : beam),
  );

  const [width, height] = sky.size;
  const count = sky.sources ?? (sky.placed.length > 0 ? 0 : Math.ceil((width * height) / DEFAULT_PIXELS_PER_SOURCE));
  const columns = Math.min(count, Math.ceil(Math.sqrt((count * width) / height)));
  const rows = Math.ceil(count / columns);
  const uniform = seededUniform(seed, 'radio/sky sources');
  for (let slot = 0, remaining = count; remaining > 0; slot++) {
    // Leaves the grid's spare slots empty at random, and so fills exactly `count`.
    if (uniform(0, columns * rows - slot) >= remaining) continue;
    remaining--;
    const x = (((slot % columns) + 0.5 + uniform(-sky.jitter, sky.jitter)) * width) / columns - 0.5;
    const y = ((Math.floor(slot / columns) + 0.5 + uniform(-sky.jitter, sky.jitter)) * height) / rows - 0.5;
    const snr = Math.exp(uniform(Math.log(sky.snr[0]), Math.log(sky.snr[1])));
    sources.push(source(x, y, snr, uniform(0, 1) < sky.resolved_fraction ? resolvedShape(beam, sky, uniform) : beam));
  }
  return sources;
}

/** An ellipse up to four beams long, convolved with the beam as a telescope would see it. */
function resolvedShape(beam: Covariance, sky: SkyParameters, uniform: Uniform): Covariance {
  const beamSigmaPx = Math.max(...sky.beam_px) / FWHM_PER_SIGMA;
  const majorPx = beamSigmaPx * uniform(1.5, 4);
  const own = shapeOf([majorPx, uniform(0.75 * beamSigmaPx, majorPx)], uniform(0, 180));
  return addShapes(beam, own);
}
