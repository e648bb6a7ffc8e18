import { type Covariance, type Gaussian, scaleShape } from '../../../../numerics/geometry.js';
import { countAbove } from '../../../../numerics/pixels.js';
import { addGaussians, columnOf, type Plane, rowOf } from '../../../../numerics/plane.js';
import type { Basin } from '../../../../numerics/watershed.js';
import { fullWidths, gaussianArea } from '../../model/beam.js';
import type { Survey } from '../survey.js';
import { cutAtBends } from './bends.js';
import { Group, type GroupFit, joinFits } from './group.js';
import type { Patch } from './patch.js';

/** With this limit, the work for an island grows only in step with its peaks. */
const MOST_PEAKS_TOGETHER = 8;
/** Each sweep shrinks several times what one group gets wrong about its neighbours' wings. */
const REFINING_SWEEPS = 3;
/** Below this width a source lights one pixel, which cannot fix a position and a peak together. */
const LEAST_FITTED_BEAM_PX = 0.75;

export function isFittable(beam: Covariance): boolean {
  return fullWidths(beam).minor >= LEAST_FITTED_BEAM_PX;
}

/** Fits the island's peaks, a few neighbours at a time, and leaves the residual in the patch. */
export function fitIsland(patch: Patch, survey: Survey): GroupFit {
  const { excess } = patch;
  const subtracted = (fit: GroupFit): GroupFit => {
    addGaussians(excess, fit.components, -1);
    return fit;
  };
  if (!isFittable(survey.beam)) return subtracted(peakPixels(patch, survey));

  const parts = groupBasins(
    patch.basins.flatMap((basin) => cutAtBends(basin, patch.relief, survey.beam)),
    excess,
  );
  const groups = parts.map((basins) => new Group(basins, patch, survey));
  const models = parts.map((basins) => basins.map((basin) => firstGuess(basin, patch, survey)));
  if (groups.length === 1) return subtracted(groups[0].solve(models[0]));

  // Each group is fitted with the current models of all the others taken away.
  addGaussians(excess, models.flat(), -1);
  for (let sweep = 0; sweep < REFINING_SWEEPS; sweep++) {
    for (const [index, group] of groups.entries()) {
      addGaussians(excess, models[index]);
      models[index] = group.refine(models[index]);
      addGaussians(excess, models[index], -1);
    }
  }
  return joinFits(
    groups.map((group, index) => {
      addGaussians(excess, models[index]);
      return subtracted(group.solve(models[index]));
    }),
  );
}

export function firstGuess({ peak, pixels }: Basin, { relief }: Patch, { beam }: Survey): Gaussian {
  const amplitude = relief.data[peak];
  // A Gaussian is above half its peak over ln 2 of its area.
  const beams = Math.max(1, countAbove(pixels, relief, amplitude / 2) / (Math.LN2 * gaussianArea(beam)));
  const shape = scaleShape(beam, beams);
  return { amplitude, x: columnOf(relief, peak), y: rowOf(relief, peak), shape };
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

function peakPixels({ basins, relief, rms }: Patch, { beam }: Survey): GroupFit {
  const components = basins.map(({ peak }) => {
    const place = { x: columnOf(relief, peak), y: rowOf(relief, peak) };
    return {
      ...place,
      amplitude: relief.data[peak],
      shape: beam,
      resolved: false,
      rms: rms.data[peak],
      // However bright it is, its place is only known to the pixel.
      crowding: {
        amplitude: 1,
        position: Math.max(1, relief.data[peak] / rms.data[peak] / Math.sqrt(12 * (beam.xx + beam.yy))),
      },
    };
  });
  return { components, remarks: [] };
}
