// Judges an RMS map and a mask against the truth or a reference, and against the image itself.
import { median, quantileSorted } from 'simple-statistics';
import type { Context, Products } from '../../../core/component.js';
import { withScratch } from '../../../numerics/memory.js';
import { indexOf } from '../../../numerics/plane.js';
import { countPixels, forEachRun, intersectRuns, type Runs, runsInRows } from '../../../numerics/regions.js';
import { Islands } from '../formats/mask.js';
import { type Raster, rasterBox, readWindow, stripsOf, toLattice } from '../formats/raster.js';
import { islandSigma, type Thresholds } from '../parameters.js';
import { MAP_METRICS } from './declarations.js';
import { NegativeNoise } from './negative-noise.js';
import { idealMask, noiseOf, type Scene, significantRuns, withScene } from './scene.js';
import { Scores } from './scores.js';

export { spoil } from './spoil-maps.js';

const BRIGHT_SIGMA = 10;
const FAINTEST_EMISSION_SIGMA = 1;
const NOISE_TOLERANCE = 0.2;
/** RMS maps are smooth over many beams, so samples this far apart miss nothing. */
const SAMPLE_STEP_BEAMS = 1;
const MOST_SAMPLES = 1 << 20;

/** A gap in the map, or a value that is not positive, reads 0 and so is wrong by all of the noise. */
function scoreRms(scores: Scores, { sky: { raster, beamPx }, truth }: Scene, rms: Raster, noise: NegativeNoise): void {
  const { width, height } = raster;
  const step = Math.min(
    width,
    height,
    Math.ceil(Math.max(SAMPLE_STEP_BEAMS * beamPx, Math.sqrt((width * height) / MOST_SAMPLES))),
  );
  const ratios: number[] = [];
  const byBox = Array.from(noise.boxesJy, (): number[] => []);
  withScratch(() => {
    const box = rasterBox(toLattice(raster, step));
    const [image, found, expected] = [raster, rms, truth.rms ?? rms].map((each) =>
      readWindow(toLattice(each, step), box),
    );
    for (let y = 0; y < box.y1; y++) {
      for (let x = 0, index = y * image.stride; x < box.x1; x++, index++) {
        if (Number.isNaN(image.data[index])) continue;
        const foundJy = Math.max(0, found.data[index] || 0);
        byBox[noise.boxAt(x * step + (step >> 1), y * step + (step >> 1))].push(foundJy);
        if (truth.rms && expected.data[index] > 0) ratios.push(foundJy / expected.data[index]);
      }
    }
  });
  if (ratios.length > 0) {
    const errors = Float64Array.from(ratios, (ratio) => Math.abs(ratio - 1)).sort();
    scores.set('rms_bias', median(ratios) - 1);
    scores.set('rms_error_median', quantileSorted([...errors], 0.5));
    scores.set('rms_error_p95', quantileSorted([...errors], 0.95));
  } else
    scores.lack(['rms_bias', 'rms_error_median', 'rms_error_p95'], 'there is no true RMS; give radio/sky "maps: true"');

  const overNoise = byBox.flatMap((values, box) =>
    values.length > 0 && noise.boxesJy[box] > 0 ? median(values) / noise.boxesJy[box] : [],
  );
  const tooFew = 'the image has too few negative pixels';
  scores.set('noise_bias', overNoise.length > 0 ? median(overNoise) - 1 : Number.NaN, tooFew);
  scores.count('noise_agreement', overNoise, (ratio) => Math.abs(ratio - 1) <= NOISE_TOLERANCE, tooFew);
}

function sumOver(raster: Raster, runs: Runs, termOf = (value: number): number => value): number {
  let sum = 0;
  for (const strip of stripsOf(raster)) {
    withScratch(() => {
      const plane = readWindow(raster, strip);
      forEachRun(runsInRows(runs, strip), ({ x0, y0, x1 }) => {
        for (let index = indexOf(plane, x0, y0), x = x0; x < x1; x++) sum += termOf(plane.data[index++]);
      });
    });
  }
  return sum;
}

function scoreMask(
  scores: Scores,
  { sky, truth }: Scene,
  mask: Runs,
  noise: NegativeNoise,
  thresholds: Thresholds,
): void {
  const heldOf = (runs: Runs): number => countPixels(intersectRuns(runs, mask));
  const recallOf = (runs: Runs): number => heldOf(runs) / countPixels(runs);
  scores.set('mask_islands', new Islands(mask).count);
  scores.set(
    'bright_recall',
    recallOf(significantRuns(sky.raster, noise, BRIGHT_SIGMA)),
    `no pixel is ${BRIGHT_SIGMA} times the noise of the negative ones`,
  );

  scores.set(
    'mask_on_negative',
    sumOver(sky.raster, mask, (value) => Number(!(value > 0))) / countPixels(mask),
    'the mask is empty',
  );

  const lack = 'there is no true mask or emission; give radio/sky "maps: true"';
  const expected = truth.mask ?? idealMask(truth, thresholds);
  if (expected) {
    const held = heldOf(expected);
    scores.set('mask_recall', held / countPixels(expected), 'the true mask is empty');
    scores.set('mask_precision', held / countPixels(mask), 'the mask is empty');
    scores.set('mask_overlap', held / (countPixels(mask) + countPixels(expected) - held), 'both masks are empty');
  } else scores.lack(['mask_recall', 'mask_precision', 'mask_overlap'], lack);

  const { emission, rms } = truth;
  if (emission && rms && expected) {
    const above = (sigma: number): Runs => significantRuns(emission, noiseOf(rms), sigma);
    scores.set('emission_recall', recallOf(above(islandSigma(thresholds))), 'no emission reaches island_sigma');
    scores.set(
      'mask_flux_recall',
      sumOver(emission, intersectRuns(expected, mask)) / sumOver(emission, expected),
      'the true mask is empty',
    );
    scores.set('mask_on_noise', 1 - heldOf(above(FAINTEST_EMISSION_SIGMA)) / countPixels(mask), 'the mask is empty');
  } else scores.lack(['emission_recall', 'mask_flux_recall', 'mask_on_noise'], lack);
}

export function run(thresholds: Thresholds, context: Context): Promise<Products> {
  return withScene(context, (scene) => {
    const [scores, noise] = [new Scores(), new NegativeNoise(scene.sky)];
    const { rms, mask } = scene.found;
    if (rms) scoreRms(scores, scene, rms, noise);
    else scores.lack(Object.keys(MAP_METRICS.rms), 'the finder gave no RMS map');
    if (mask) scoreMask(scores, scene, mask, noise, thresholds);
    else scores.lack(Object.keys(MAP_METRICS.mask), 'the finder gave no mask');
    return scores;
  });
}
