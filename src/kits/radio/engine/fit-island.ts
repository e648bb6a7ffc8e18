import { type Fitted, type Guess, gatherSamples } from '../../../numerics/gaussian-fit.js';
import {
  applyMatrix,
  type Covariance,
  type Gaussian,
  growBox,
  invertMatrix,
  transform,
  whitening,
} from '../../../numerics/geometry.js';
import { type Ints, withScratch } from '../../../numerics/memory.js';
import { countAbove, joinPixels } from '../../../numerics/pixels.js';
import { addGaussian, columnOf, nearestValue, type Plane, rowOf } from '../../../numerics/plane.js';
import type { Basin } from '../../../numerics/watershed.js';
import { fullWidths, gaussianArea } from '../model/beam.js';
import { type Crowding, crowding, decompose } from './decompose.js';
import type { Patch } from './patch.js';
import type { Survey } from './survey.js';

/** A Gaussian in pixels and Jy/beam. */
export interface Component extends Gaussian {
  resolved: boolean;
  rms: number;
  crowding: Crowding;
}

export interface Rejection {
  x: number;
  y: number;
  reason: string;
}

export interface GroupFit {
  components: Component[];
  rejected: Rejection[];
}

/** With these two limits, the work for an island grows only in step with its peaks. */
const MOST_PEAKS_TOGETHER = 8;
const MOST_SAMPLES = 4096;
/** Half the beam's width. Real beams are not always what the header says. */
const LEAST_VARIANCE = 0.25;
/** Below this width a source lights one pixel, which cannot fix a position and a peak together. */
const LEAST_FITTED_BEAM_PX = 1;

/** Fits the island's peaks, a few neighbours at a time, and subtracts the components from the patch. */
export function fitIsland(patch: Patch, survey: Survey): GroupFit[] {
  const undersampled = fullWidths(survey.beam).minor < LEAST_FITTED_BEAM_PX;
  return groupBasins(patch.basins, patch.excess).map((group) => {
    const fit = undersampled ? peakPixels(group, patch, survey) : withScratch(() => fitGroup(group, patch, survey));
    for (const { amplitude, x, y, shape } of fit.components)
      addGaussian(patch.excess, { amplitude: -amplitude, x, y, shape });
    return fit;
  });
}

/** Halves the peaks across their longer extent until each part is small. The part with the brightest peak comes first. */
function groupBasins(basins: Basin[], plane: Plane): Basin[][] {
  if (basins.length <= MOST_PEAKS_TOGETHER) return [basins];
  const orders = [columnOf, rowOf].map((coordinate) => {
    const sorted = basins.toSorted((a, b) => coordinate(plane, a.peak) - coordinate(plane, b.peak));
    return { sorted, extent: coordinate(plane, sorted[sorted.length - 1].peak) - coordinate(plane, sorted[0].peak) };
  });
  const lower = new Set(orders[orders[0].extent >= orders[1].extent ? 0 : 1].sorted.slice(0, basins.length >> 1));
  const withBrightest = (basin: Basin): boolean => lower.has(basin) === lower.has(basins[0]);
  return [basins.filter(withBrightest), basins.filter((basin) => !withBrightest(basin))].flatMap((half) =>
    groupBasins(half, plane),
  );
}

function peakPixels(group: readonly Basin[], { excess, rms }: Patch, { beam }: Survey): GroupFit {
  const components = group.map(({ peak }) => {
    const place = { x: columnOf(excess, peak), y: rowOf(excess, peak) };
    return {
      ...place,
      amplitude: excess.data[peak],
      shape: beam,
      resolved: false,
      rms: rms.data[peak],
      crowding: { amplitude: 1, position: 1 },
    };
  });
  return { components, rejected: [] };
}

/** Every pixel near a peak, and of a large group only a lattice elsewhere, with each sample's spacing. */
function thin(group: readonly Basin[], plane: Plane, beam: Covariance): { pixels: Ints; spacings?: number[] } {
  const all = group.length === 1 ? group[0].pixels : joinPixels(group.map(({ pixels }) => pixels));
  if (all.length <= MOST_SAMPLES) return { pixels: all };
  const beamPx = fullWidths(beam).mean;
  const coarse = Math.ceil(Math.sqrt(all.length / MOST_SAMPLES));
  const fine = Math.max(1, Math.min(coarse, Math.floor(beamPx / 3)));
  const [pixels, spacings]: number[][] = [[], []];
  for (const basin of group) {
    const [peakX, peakY] = [columnOf(plane, basin.peak), rowOf(plane, basin.peak)];
    for (const pixel of basin.pixels) {
      const [x, y] = [columnOf(plane, pixel), rowOf(plane, pixel)];
      const spacing = Math.max(Math.abs(x - peakX), Math.abs(y - peakY)) <= 1.5 * beamPx ? fine : coarse;
      if (x % spacing !== 0 || y % spacing !== 0) continue;
      pixels.push(pixel);
      spacings.push(spacing);
    }
  }
  return { pixels: joinPixels([pixels]), spacings };
}

function fitGroup(group: readonly Basin[], { excess, rms }: Patch, survey: Survey): GroupFit {
  const { beam, detectionSigma, islandSigma } = survey;
  const toBeams = whitening(beam);
  const toPixels = invertMatrix(toBeams);
  const [originX, originY] = [columnOf(excess, group[0].peak), rowOf(excess, group[0].peak)];
  const sigma = group.reduce((least, { peak }) => Math.min(least, rms.data[peak]), Infinity);
  const pixelsPerBeam = gaussianArea(beam);

  const { pixels, spacings } = thin(group, excess, beam);
  const samples = gatherSamples(excess, rms, pixels, { origin: group[0].peak, matrix: toBeams, unit: sigma }, spacings);
  // One beam sigma of slack lets a source at an edge have its centre just beyond.
  const centres = growBox(samples.extent, 1);

  const guesses = group.map(({ peak, pixels: own }): Guess => {
    const [x, y] = applyMatrix(toBeams, columnOf(excess, peak) - originX, rowOf(excess, peak) - originY);
    const aboveHalf = countAbove(own, excess, excess.data[peak] / 2);
    // A Gaussian is above half its peak over ln 2 of its area.
    const variance = Math.max(1, aboveHalf / (Math.LN2 * pixelsPerBeam));
    return {
      amplitude: Math.max(1, excess.data[peak] / sigma),
      x,
      y,
      shape: { xx: variance, xy: 0, yy: variance },
      freeShape: true,
    };
  });
  // No Gaussian may be much wider than the pixels that constrain it.
  const mostVariance = Math.max(4, (Math.max(centres.x1 - centres.x0, centres.y1 - centres.y0) / 2.5) ** 2);
  const limits = { centres, leastVariance: LEAST_VARIANCE, mostVariance };
  const { components, dropped } = decompose({ samples, limits, pixelsPerBeam, detectionSigma, islandSigma }, guesses);

  const place = ({ x, y }: Fitted): { x: number; y: number } => {
    const [dx, dy] = applyMatrix(toPixels, x, y);
    return { x: originX + dx, y: originY + dy };
  };
  const result: GroupFit = {
    components: [],
    rejected: dropped.map((fitted) => ({ ...place(fitted), reason: 'its neighbours account for it' })),
  };
  for (const fitted of components) {
    const { amplitude, shape, freeShape } = fitted;
    if (!(amplitude >= 1)) {
      result.rejected.push({ ...place(fitted), reason: 'its fitted peak is below the noise' });
      continue;
    }
    const { x, y } = place(fitted);
    const local = nearestValue(rms, x, y);
    result.components.push({
      x,
      y,
      amplitude: amplitude * sigma,
      shape: freeShape ? transform(shape, toPixels) : beam,
      resolved: freeShape,
      rms: local,
      crowding: crowding(fitted, pixelsPerBeam, local / sigma),
    });
  }
  return result;
}
