import { type Box, type Gaussian, squaredSigmas } from '../../../../numerics/geometry.js';
import { gaussianArea, HALF_POWER_SQUARED_SIGMAS } from '../../model/beam.js';
import type { NoiseMap } from '../noise/noise-map.js';
import { beamAt, type Survey } from '../survey.js';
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

/** Up to here a catalogued Gaussian may be a point, or a blend of the points that were asked for. */
const LARGEST_COMPACT_BEAMS = 3;

function covers(gaussian: Gaussian, { x, y }: Gaussian): boolean {
  return squaredSigmas(gaussian, x, y) <= HALF_POWER_SQUARED_SIGMAS;
}

/**
 * For each point its peak, error and RMS, then its spectral columns. A point stands for the compact Gaussians that cover
 * it, or else takes the shape of a wide one that is centred on it. The others are fitted alongside, and so do not count.
 */
export function measurePositions({ survey, window, noise, channels, points, found }: ForcedJob): number[][] {
  const isCompact = ({ x, y, shape }: Gaussian): boolean =>
    gaussianArea(shape) <= LARGEST_COMPACT_BEAMS * gaussianArea(beamAt(survey, x, y));
  const [compact, wide] = [found.filter(isCompact), found.filter((gaussian) => !isCompact(gaussian))];
  const others = new Set(found);
  const shaped = points.map((point) => {
    const covering = compact.filter((gaussian) => covers(gaussian, point));
    const centred = covering.length > 0 ? undefined : wide.find((gaussian) => covers(point, gaussian));
    for (const gaussian of centred ? [centred] : covering) others.delete(gaussian);
    return { ...point, shape: (centred ?? point).shape };
  });
  const sources = [...shaped, ...others];
  const templates = sources.map((source) => toTemplate(source, survey, survey));
  const [fluxes] = measureFluxes([templates], window, survey, noise);
  const spectra = measureSpectra([sources.map((source) => [source])], window, survey, channels);
  return points.map((_, index) => {
    const [{ fluxJy, errorJy, rms }, peakPerJy] = [fluxes[index], templates[index].amplitude];
    return [peakPerJy * fluxJy, peakPerJy * errorJy, rms, ...(spectra[index] ?? [])];
  });
}
