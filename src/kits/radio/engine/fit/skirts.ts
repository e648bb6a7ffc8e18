// Noise on the skirt of a wide source passes the thresholds far more often than elsewhere, and makes islands of its own.
import { type Gaussian, heightAt } from '../../../../numerics/geometry.js';
import { addGaussians, columnOf, rowOf } from '../../../../numerics/plane.js';
import { gaussianArea } from '../../model/beam.js';
import type { Survey } from '../survey.js';
import { fitIsland } from './fit-island.js';
import type { GroupFit } from './group.js';
import type { Patch } from './patch.js';

/** A lower skirt does little to what is detected. */
const LEAST_SKIRT_SIGMAS = 0.25;

/** For a patch from which the skirts have been subtracted. Its island must still be significant. */
export function fitOnSkirts(patch: Patch, survey: Survey, skirts: readonly Gaussian[]): GroupFit {
  const { relief, rms, basins } = patch;
  const [{ peak }] = basins;
  const [x, y] = [columnOf(relief, peak), rowOf(relief, peak)];
  const fit = fitIsland(patch, survey);
  const leastPeak = survey.detectionSigma * rms.data[peak];
  if (heightAt(skirts, x, y) < LEAST_SKIRT_SIGMAS * rms.data[peak] || relief.data[peak] >= leastPeak) return fit;
  // In noise that follows the beam, a source of n beams stands out about sqrt(n) / 2 times as much as its peak.
  const standsOut = fit.components.some(
    ({ amplitude, shape }) => (amplitude * Math.sqrt(gaussianArea(shape) / gaussianArea(survey.beam))) / 2 >= leastPeak,
  );
  if (standsOut) return fit;
  addGaussians(patch.excess, fit.components);
  return {
    components: [],
    remarks: [{ outcome: 'rejected', x, y, reason: 'it is noise on the skirt of a wider source' }],
  };
}
