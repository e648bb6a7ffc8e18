import { addShapes, type Box, fromAxes, type Gaussian, toAxes } from '../../../../numerics/geometry.js';
import { gaussianArea } from '../../model/beam.js';
import type { NoiseMap } from '../noise/noise-map.js';
import { beamAt, type Survey } from '../survey.js';
import { type Flux, measureFluxes, type Template } from './photometry.js';

export interface ChannelJob {
  frequencyHz: number;
  /** Its share in the mean. */
  weight: number;
  /** Absent for a channel that is flagged or has no noise. */
  plane?: { survey: Survey; noise: NoiseMap };
}

const MOST_STEPS = 50;
/** A spectrum says nothing about its slope unless the source shows this well in all channels together. */
const LEAST_SIGMAS = 3;

/** A Gaussian that was fitted in one plane, as another shows it with a flux of 1 Jy. */
export function toTemplate({ x, y, shape: fitted }: Gaussian, fittedIn: Survey, shownIn: Survey): Template {
  const beam = beamAt(shownIn, x, y);
  const { majorVariance, minorVariance, angleRad } = toAxes(addShapes(fitted, beamAt(fittedIn, x, y), -1));
  const own = fromAxes({
    majorVariance: Math.max(0, majorVariance),
    minorVariance: Math.max(0, minorVariance),
    angleRad,
  });
  const shape = addShapes(own, beam);
  return { amplitude: gaussianArea(beam) / gaussianArea(shape), x, y, shape };
}

/** The parts of a source trade flux, so its error is if anything smaller than this. */
function sumFluxes(parts: readonly Flux[]): Omit<Point, 'frequencyHz'> {
  const distinct = [...new Set(parts.map((part) => part.twin ?? part))];
  return {
    fluxJy: distinct.reduce((sum, { fluxJy }) => sum + fluxJy, 0),
    errorJy: Math.hypot(...distinct.map(({ errorJy }) => errorJy)),
  };
}

/**
 * The spectral columns, in the order of `columns.ts`, of each source of each group. The Gaussians of a group are fitted
 * together, with their shapes fixed.
 */
export function measureSpectra(
  groups: readonly (readonly Gaussian[])[][],
  window: Box,
  fittedIn: Survey,
  channels: readonly ChannelJob[],
): number[][] {
  if (channels.length === 0) return [];
  const byChannel = channels.map(({ plane }) => {
    if (!plane) return [];
    const templates = groups.map((sources) => sources.flat().map((part) => toTemplate(part, fittedIn, plane.survey)));
    const fluxes = measureFluxes(templates, window, plane.survey, plane.noise).flat();
    let end = 0;
    return groups.flat().map(({ length }) => {
      end += length;
      return sumFluxes(fluxes.slice(end - length, end));
    });
  });
  return groups.flat().map((_, source) => {
    const points = channels.map(({ frequencyHz }, channel): Point => {
      const { fluxJy = Number.NaN, errorJy = Number.NaN } = byChannel[channel][source] ?? {};
      return { fluxJy, errorJy, frequencyHz };
    });
    const seen = channels.filter(({ weight }, channel) => weight > 0 && !Number.isNaN(points[channel].fluxJy));
    return [
      meanFrequencyHz(seen),
      ...fitPowerLaw(points),
      ...points.flatMap(({ fluxJy, errorJy, frequencyHz }) => [fluxJy, errorJy, frequencyHz]),
    ];
  });
}

export function meanFrequencyHz(channels: readonly ChannelJob[]): number {
  const total = channels.reduce((sum, { weight }) => sum + weight, 0);
  return channels.reduce((sum, { weight, frequencyHz }) => sum + weight * frequencyHz, 0) / total;
}

type Point = Pick<Flux, 'fluxJy' | 'errorJy'> & { frequencyHz: number };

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
