import { type Box, type Gaussian, squaredSigmas } from '../../../../numerics/geometry.js';
import { HALF_POWER_SQUARED_SIGMAS } from '../../model/beam.js';
import type { NoiseMap } from '../noise/noise-map.js';
import type { Survey } from '../survey.js';
import { measureFluxes } from './photometry.js';
import { type ChannelJob, measureSpectra, toTemplate } from './spectra.js';

export interface ForcedJob {
  survey: Survey;
  window: Box;
  noise: NoiseMap;
  channels: ChannelJob[];
  /** Beam-shaped, at the given positions. */
  points: Gaussian[];
  /** The catalogue's Gaussians that reach the window. */
  found: Gaussian[];
}

/**
 * For each point its flux, error and RMS, then its spectral columns. A catalogued neighbour is fitted alongside, so
 * that its wings do not count; one that covers a point at half power is what that point measures.
 */
export function measurePositions({ survey, window, noise, channels, points, found }: ForcedJob): number[][] {
  const isAskedFor = (gaussian: Gaussian): boolean =>
    points.some(({ x, y }) => squaredSigmas(gaussian, x, y) <= HALF_POWER_SQUARED_SIGMAS);
  const sources = [...points, ...found.filter((gaussian) => !isAskedFor(gaussian))].map((gaussian) => [gaussian]);
  const templates = sources.map((parts) => toTemplate(parts, survey.beam, survey.beam));
  const [fluxes] = measureFluxes([templates], window, survey, noise);
  const spectra = measureSpectra([sources], window, survey.beam, channels);
  return points.map((_, index) => [
    fluxes[index].fluxJy,
    fluxes[index].errorJy,
    fluxes[index].rms,
    ...(spectra[index] ?? []),
  ]);
}
