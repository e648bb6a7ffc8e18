// The smooth body of a wide island is fitted on a lattice of pixels a beam or more apart, without its compact peaks.
import { medianFilterPlane } from '../../../../numerics/filters.js';
import { boxArea, type Gaussian, growBox, offLattice, onLattice } from '../../../../numerics/geometry.js';
import { withScratch } from '../../../../numerics/memory.js';
import { cellsCovering } from '../../../../numerics/mesh.js';
import { listPixels } from '../../../../numerics/pixels.js';
import { addGaussians, createPlane, cropPlane, subtractPlane } from '../../../../numerics/plane.js';
import { countPixels, forEachRun, type Region, type Runs, seededRegions } from '../../../../numerics/regions.js';
import { readWindow, toLattice } from '../../formats/raster.js';
import { FWHM_PER_SIGMA, fullWidths } from '../../model/beam.js';
import { type NoiseMap, noiseReader } from '../noise/noise-map.js';
import { type Planes, sceneOf } from '../scene.js';
import type { Survey } from '../survey.js';
import { firstGuess } from './fit-island.js';
import { Group, type GroupFit, joinFits } from './group.js';
import { cutPatch, MOST_MARGINS, type Patch } from './patch.js';
import { coarseSpacing } from './sampling.js';

export interface BroadFit extends GroupFit {
  /** The scatter of the image about the model, beyond the noise, as a share of the model. */
  roughness: number;
}

export const MOST_BROAD_SAMPLES = 1 << 16;
/** A running median this many samples each way removes what is under 3.5 beams wide, and leaves 0.3 of the noise. */
const MEDIAN_RADIUS = 3;
const MEDIAN_NOISE = 0.3;
const MARGIN_SAMPLES = 2;
export const BROAD_BORDER_SAMPLES = MOST_MARGINS * MARGIN_SAMPLES + 1 + MEDIAN_RADIUS;
/** The least width of a broad component. */
const RESOLUTION_SAMPLES = 2;
const MOST_HILLS = 12;
const LEAST_BODY_SAMPLES = 25;
/** A sample further above the median than both of these together belongs to a compact peak. */
const PEAK = { sigmas: 3, share: 0.25 };
/** A chain of touching sources is mostly peaks, and has no body. */
const LEAST_SMOOTH_SHARE = 0.6;

export function broadStepPx({ box }: Pick<Region, 'box'>, { latticePx }: Survey): number {
  return Math.max(2 * latticePx, Math.ceil(Math.sqrt(boxArea(box) / MOST_BROAD_SAMPLES)));
}

/** Fits what is left when `compact` is taken away. There are no components when that is not smooth. */
export function fitBroad(island: Region, survey: Survey, noise: NoiseMap, compact: readonly Gaussian[]): BroadFit {
  const step = broadStepPx(island, survey);
  const runs = runsOnLattice(island.runs, step);
  // A large body is fitted to only some of its samples, and no component may be thin enough to slip between them.
  const variance = ((RESOLUTION_SAMPLES * coarseSpacing(countPixels(runs))) / FWHM_PER_SIGMA) ** 2;
  const coarse: Survey = { ...survey, beam: { xx: variance, xy: 0, yy: variance }, marginPx: MARGIN_SAMPLES };
  return withScratch(() => {
    const window = growBox(cellsCovering(island.box, step), BROAD_BORDER_SAMPLES);
    const { background, rms } = noiseReader(noise, window, step)(window);
    const excess = subtractPlane(readWindow(toLattice(survey.raster, step), window), background);
    addGaussians(
      excess,
      compact.map((gaussian) => onLattice(gaussian, step)),
      -1,
    );
    const planes = { excess, relief: medianFilterPlane(cropPlane(excess, window), MEDIAN_RADIUS), rms, background };
    const samples = listPixels({ runs, pixelCount: countPixels(runs) }, excess);

    const hasBody = flattenPeaks(planes, samples) >= LEAST_SMOOTH_SHARE * samples.length;
    const bodies = hasBody ? seededRegions(runs, LEAST_BODY_SAMPLES) : [];
    const { components, remarks } = joinFits(
      bodies.map((body) => withScratch(() => fitBody(cutPatch(sceneOf(planes), body, coarse, MEDIAN_NOISE), coarse))),
    );
    // Until the peaks are taken away, a narrow one only stands in for a peak that the median could not remove.
    const kept = components.filter(({ shape }) => compact.length > 0 || fullWidths(shape).mean > MEDIAN_RADIUS + 1);
    return {
      components: kept.map((part) => ({ ...part, ...offLattice(part, step), resolved: true })),
      remarks: remarks.map((remark) => ({
        ...remark,
        x: remark.x * step + (step >> 1),
        y: remark.y * step + (step >> 1),
      })),
      roughness: roughness(planes, components, samples),
    };
  });
}

/** Wide Gaussians overlap too much to be fitted in turns. The smaller hills are left to the layer of peaks. */
function fitBody(patch: Patch, coarse: Survey): GroupFit {
  const largest = patch.basins.toSorted((a, b) => b.pixels.length - a.pixels.length).slice(0, MOST_HILLS);
  return new Group(patch.basins, patch, coarse).solve(largest.map((basin) => firstGuess(basin, patch, coarse)));
}

function runsOnLattice(runs: Runs, step: number): Runs {
  const first = step >> 1;
  const kept: number[] = [];
  forEachRun(runs, ({ x0, y0, x1 }) => {
    const [row, start, end] = [(y0 - first) / step, Math.ceil((x0 - first) / step), Math.ceil((x1 - first) / step)];
    if (!Number.isInteger(row) || start === end) return;
    if (kept.at(-4) === row && kept.at(-2) === start) kept[kept.length - 2] = end;
    else kept.push(row, start, end, 1);
  });
  return Int32Array.from(kept);
}

/** Lowers peaks to the floor. Returns how many of the samples are left on a raised floor. */
function flattenPeaks({ excess, relief, rms }: Planes, samples: Int32Array): number {
  let smooth = 0;
  for (const sample of samples) {
    const [floor, sigma] = [relief.data[sample], rms.data[sample]];
    if (excess.data[sample] - floor > PEAK.sigmas * sigma + PEAK.share * floor) excess.data[sample] = floor;
    else if (floor > MEDIAN_NOISE * sigma) smooth++;
  }
  return smooth;
}

/** From the samples below the model, which no compact source can have raised. */
function roughness({ excess, rms }: Planes, components: readonly Gaussian[], samples: Int32Array): number {
  const model = addGaussians(createPlane(excess.box, 0), components).data;
  let [unexplained, modelled] = [0, 0];
  for (const sample of samples) {
    const residual = excess.data[sample] - model[sample];
    if (!(residual < 0)) continue;
    unexplained += residual ** 2 - rms.data[sample] ** 2;
    modelled += model[sample] ** 2;
  }
  return unexplained > 0 && modelled > 0 ? Math.sqrt(unexplained / modelled) : 0;
}
