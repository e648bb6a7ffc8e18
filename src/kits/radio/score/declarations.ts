// The scorers of maps and masks.
import * as z from 'zod';
import { defineComponent } from '../../../core/component.js';
import { count, share } from '../../../core/metric-specs.js';
import { positive, thresholdsAgree } from '../parameters.js';

export const idealThresholds = {
  detection_sigma: positive
    .default(5)
    .describe('the ideal mask holds true emission that peaks this far above the noise'),
  island_sigma: positive.optional().describe('down to this (default: 3, or detection_sigma if lower)'),
};
export const TRUE_MAPS = {
  rms: 'the true noise',
  emission: 'the sky without noise, which with rms gives the ideal mask',
};
export const HALVE_MASK = { summary: 'clears every second row of the mask', spoils: 'mask' };

export const MAP_METRICS = {
  rms: {
    rms_bias: share('the median of found over true RMS, minus 1', 'zero'),
    rms_error_median: share('the median size of that error', 'lower'),
    rms_error_p95: share('its 95th percentile', 'lower'),
    noise_bias: share('the median of the RMS over that of the negative pixels, minus 1, in boxes of 20 beams', 'zero'),
    noise_agreement: share('the share of those boxes where the two agree within 20%', 'higher'),
  },
  mask: {
    mask_islands: count('the 8-connected parts of the mask', 'neither', 3),
    bright_recall: share('of the pixels from 10 times the noise of the negative ones, the share in the mask', 'higher'),
    mask_on_negative: share('the share of the mask on pixels that are not positive; 0.5 is all noise', 'lower'),
    emission_recall: share('the same of the true emission from island_sigma', 'higher'),
    mask_recall: share('the same of the true mask, or else of the ideal one', 'higher'),
    mask_flux_recall: share('the same by flux', 'higher'),
    mask_precision: share('the share of the mask that is on the true one', 'higher'),
    mask_overlap: share('the pixels in both over those in either', 'higher'),
    mask_on_noise: share('the share of the mask where the true emission is under 1 sigma', 'lower'),
  },
};

const RMS_ERRORS = ['rms_error_median', 'rms_error_p95'];
const RMS_BIASES = ['rms_bias', 'noise_bias'];

export const maps = defineComponent({
  name: 'radio/maps',
  summary: "score any finder's RMS map and mask against the truth, and against the image itself",
  kinds: ['scorer'],
  parameters: z.strictObject(idealThresholds).check(thresholdsAgree),
  contract: () => ({
    reads: ['image'],
    mayRead: { rms: "the finder's RMS map", mask: 'its mask of islands' },
    mayReadTruth: { ...TRUE_MAPS, mask: 'a mask to take as true, in place of the ideal one' },
    metrics: { ...MAP_METRICS.rms, ...MAP_METRICS.mask },
    controls: {
      'raise-rms': {
        summary: 'multiplies the RMS by 1.5',
        spoils: 'rms',
        raises: [...RMS_BIASES, ...RMS_ERRORS],
        lowers: ['noise_agreement'],
      },
      'lower-rms': { summary: 'divides the RMS by 1.5', spoils: 'rms', lowers: RMS_BIASES },
      'halve-mask': {
        ...HALVE_MASK,
        lowers: ['bright_recall', 'emission_recall', 'mask_recall', 'mask_flux_recall', 'mask_overlap'],
      },
      'speckle-mask': {
        summary: 'adds as many lone pixels as the mask has, and at least 1,000',
        spoils: 'mask',
        lowers: ['mask_precision'],
        raises: ['mask_islands', 'mask_on_noise', 'mask_on_negative'],
      },
    },
  }),
  load: () => import('./maps.js'),
});

export const falseIslands = defineComponent({
  name: 'radio/false-islands',
  summary: 'count the islands that a finder sees in negated images, all of which are false',
  kinds: ['scorer'],
  parameters: z.strictObject({}),
  contract: () => ({
    reads: ['mask', 'negated-mask'],
    metrics: {
      original_islands: count('those in the masks of the images', 'neither'),
      false_islands: count('those in the masks of the negated images', 'lower', 3),
      false_island_share: share('the second over the first', 'lower', 0.005),
    },
    controls: {
      'speckle-negated': {
        summary: 'gives each negated image 1,000 islands',
        spoils: 'negated-mask',
        raises: ['false_islands', 'false_island_share'],
      },
    },
  }),
  load: () => import('./false-islands.js'),
});
