import {
  addShapes,
  type Box,
  type Covariance,
  fromAxes,
  type Gaussian,
  toAxes,
} from '../../../../numerics/geometry.js';
import { gaussianArea } from '../../model/beam.js';
import type { NoiseMap } from '../noise/noise-map.js';
import type { Survey } from '../survey.js';
import { type Flux, measureFluxes, type Template } from './photometry.js';

export interface ChannelJob {
  frequencyHz: number;
  /** Absent for a channel that is flagged or has no noise. */
  plane?: { survey: Survey; noise: NoiseMap };
}

const MOST_STEPS = 50;
/** A spectrum says nothing about its slope unless the source shows this well in all channels together. */
const LEAST_SIGMAS = 3;

/** A source that was fitted under one beam, as another shows it with a flux of 1 Jy. */
export function toTemplate(parts: readonly Gaussian[], fittedBeam: Covariance, beam: Covariance): Template {
  const volume = parts.reduce((sum, { amplitude, shape }) => sum + amplitude * gaussianArea(shape), 0);
  return parts.map(({ amplitude, x, y, shape: fitted }) => {
    const { majorVariance, minorVariance, angleRad } = toAxes(addShapes(fitted, fittedBeam, -1));
    const own = fromAxes({
      majorVariance: Math.max(0, majorVariance),
      minorVariance: Math.max(0, minorVariance),
      angleRad,
    });
    const shape = addShapes(own, beam);
    const share = (amplitude * gaussianArea(fitted)) / volume;
    return { amplitude: (share * gaussianArea(beam)) / gaussianArea(shape), x, y, shape };
  });
}

/**
 * The spectral columns, in the order of `columns.ts`, of each source of each group. The sources of a group are fitted
 * together, with their shapes fixed.
 */
export function measureSpectra(
  groups: readonly (readonly Gaussian[])[][],
  window: Box,
  fittedBeam: Covariance,
  channels: readonly ChannelJob[],
): number[][] {
  if (channels.length === 0) return [];
  const byChannel = channels.map(({ plane }) => {
    if (!plane) return [];
    const templates = groups.map((sources) => sources.map((parts) => toTemplate(parts, fittedBeam, plane.survey.beam)));
    return measureFluxes(templates, window, plane.survey, plane.noise).flat();
  });
  return groups.flat().map((_, source) => {
    const points = channels.map(({ frequencyHz }, channel): Point => {
      const { fluxJy = Number.NaN, errorJy = Number.NaN } = byChannel[channel][source] ?? {};
      return { fluxJy, errorJy, frequencyHz };
    });
    return [
      ...fitPowerLaw(points),
      ...points.flatMap(({ fluxJy, errorJy, frequencyHz }) => [fluxJy, errorJy, frequencyHz]),
    ];
  });
}

type Point = Omit<Flux, 'rms'> & { frequencyHz: number };

/** The index and its error. The fluxes themselves are fitted: their logarithms would be biased when faint, or not exist. */
export function fitPowerLaw(all: readonly Point[]): [index: number, error: number] {
  const points = all.filter(({ fluxJy, errorJy, frequencyHz }) => Number.isFinite(fluxJy + errorJy + frequencyHz));
  const logs = points.map(({ frequencyHz }) => Math.log(frequencyHz / points[0].frequencyHz));
  for (let step = 0, index = 0; step < MOST_STEPS; step++) {
    const shapes = points.map(({ errorJy }, at) => Math.exp(index * logs[at]) / errorJy);
    const sum = (term: (shape: number, log: number, sigmas: number) => number): number =>
      points.reduce((total, { fluxJy, errorJy }, at) => total + term(shapes[at], logs[at], fluxJy / errorJy), 0);
    const norm = sum((shape) => shape ** 2);
    const amplitude = sum((shape, _, sigmas) => shape * sigmas) / norm;
    const pivot = sum((shape, log) => shape ** 2 * log) / norm;
    const spread = sum((shape, log) => (shape * (log - pivot)) ** 2);
    const change = sum((shape, log, sigmas) => shape * (log - pivot) * sigmas) / (amplitude * spread);
    if (!(amplitude > 0 && Number.isFinite(change))) break;
    const error = 1 / (amplitude * Math.sqrt(spread));
    if (Math.abs(change) < 1e-3 * error)
      return amplitude * Math.sqrt(norm) >= LEAST_SIGMAS ? [index + change, error] : [Number.NaN, Number.NaN];
    // No step may change the ratio of the outer channels by more than a factor of about ten.
    const longest = Math.sqrt(norm / spread) / 2;
    index += Math.max(-longest, Math.min(longest, change));
  }
  return [Number.NaN, Number.NaN];
}
