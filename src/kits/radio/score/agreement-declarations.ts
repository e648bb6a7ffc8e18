import * as z from 'zod';
import { defineComponent } from '../../../core/component.js';
import type { MetricSpec } from '../../../core/metric.js';
import { count, share } from '../../../core/metric-specs.js';
import { text } from '../../../core/schemas.js';
import { INJECTED_LEVELS, listOf, positive, thresholdsAgree } from '../parameters.js';
import { HALVE_MASK, idealThresholds, TRUE_MAPS } from './declarations.js';

type Specs = Record<string, MetricSpec>;

export const SKIES = ['apparent', 'true_sky'] as const;
const STRATUM_SUMMARIES = {
  bright: 'from 75 sigma',
  edge: 'within 3 beams of the border',
  masked: 'within 3 beams of a blank',
  crowded: "within 2 beams of two of one finder's centres",
  sparse: 'that are not crowded',
  extended: 'on an island of over 10 beam areas',
};
export type Stratum = keyof typeof STRATUM_SUMMARIES;
export const STRATA = Object.keys(STRATUM_SUMMARIES) as Stratum[];

const POPULATIONS = {
  fitted: "the pixels that hold a centre of either finder's Gaussians",
  injected: 'the true sources',
  cleanable: 'the pixels from 1 sigma that are connected to one of 5, or a sample of 200,000',
};

const levels = {
  snr_levels: listOf(positive)
    .default(INJECTED_LEVELS)
    .describe('the share of true sources that is kept is given from each to the next'),
};

const agreementParameters = z
  .strictObject({
    ...idealThresholds,
    sky: z
      .enum(SKIES)
      .default('apparent')
      .describe('which kind of image it is, and so the stratum that all its components are in'),
    ...levels,
  })
  .check(thresholdsAgree);

const poolParameters = z.strictObject({
  cells: text.optional().describe('only the cells of the matrix that have this value'),
  ...levels,
});

export type AgreementParameters = z.output<typeof agreementParameters>;
export type PoolParameters = z.output<typeof poolParameters>;
export type Levels = Pick<PoolParameters, 'snr_levels'>;

export function injectedBins({ snr_levels }: Levels): { least: number; below: number }[] {
  return [...new Set(snr_levels)]
    .sort((a, b) => a - b)
    .map((least, place, all) => ({ least, below: all[place + 1] ?? Infinity }));
}

function byStratum(name: string, whole: MetricSpec, skies: readonly string[]): Specs {
  const strata = [
    ...Object.entries(STRATUM_SUMMARIES),
    ...skies.map((sky) => [sky, `in ${sky.replace('_', '-')} images`]),
  ];
  return {
    [name]: whole,
    ...Object.fromEntries(
      strata.map(([stratum, where]) => [`${name}_${stratum}`, { ...whole, summary: `the same of those ${where}` }]),
    ),
  };
}

function gateMetrics(parameters: Levels, skies: readonly string[]): Specs {
  const kept = (suffix: string, which: string): Specs => ({
    [`kept_${suffix}`]: share(`the share of true sources ${which} that is kept`, 'higher'),
    [`reference_kept_${suffix}`]: share("the same with the reference's mask", 'neither'),
  });
  return {
    ...byStratum(
      'real_lost',
      share('of the real fitted components that the reference keeps, the share that is rejected', 'lower'),
      skies,
    ),
    real_lost_worst: share('the largest of those shares', 'lower'),
    dropped_real: count('real fitted components that only the reference keeps', 'lower', 3),
    dropped_doubtful: count('others that only the reference keeps', 'neither'),
    added_real: count('real ones that only the finder keeps', 'neither'),
    added_doubtful: count('others that only the finder keeps', 'neither'),
    ...Object.assign(
      {},
      ...injectedBins(parameters).map(({ least }) => kept(`snr${least}`, `from SNR ${least} to the next level`)),
    ),
    ...kept('from_snr10', 'from SNR 10 up'),
    kept_shortfall: share('the most that the reference keeps beyond the finder, at any level from 6', 'lower'),
  };
}

export function agreementMetrics(parameters: AgreementParameters): Specs {
  const populations = Object.entries(POPULATIONS).map(([name, summary]) => ({
    [`${name}_components`]: count(summary, 'neither'),
    ...byStratum(`${name}_agreement`, share('the share of them that both masks keep or both reject', 'higher'), [
      parameters.sky,
    ]),
  }));
  return {
    ...Object.assign({}, ...populations),
    patch_agreement: share(
      'of the fitted components that both keep, the share whose patch has the same members',
      'higher',
    ),
    patches_merged: count("the finder's patches that join several of the reference's", 'neither'),
    patches_split: count("the reference's patches that the finder divides", 'neither'),
    cut_agreement: share(
      "of matched sources, the share on the same side of Rapthor's cuts on size and errors",
      'higher',
    ),
    cut_kept: share('the share of them that passes the cuts', 'neither'),
    reference_cut_kept: share("the same by the reference's catalogue", 'neither'),
    ...gateMetrics(parameters, [parameters.sky]),
  };
}

const LOSSES = ['real_lost', 'real_lost_worst', 'dropped_real', 'kept_shortfall'];

export const agreement = defineComponent({
  name: 'radio/agreement',
  summary: "compare what Rapthor keeps with any finder's mask and with the reference's",
  kinds: ['scorer'],
  parameters: agreementParameters,
  contract: (parameters) => ({
    reads: ['image', 'mask'],
    readsReference: ['mask'],
    mayRead: { sources: "the finder's catalogue", gaussians: 'its Gaussians (default: its sources)' },
    mayReadTruth: { sources: 'the true sources', ...TRUE_MAPS },
    mayReadReference: { sources: "the reference's catalogue", gaussians: 'its Gaussians' },
    writes: ['decisions'],
    metrics: agreementMetrics(parameters),
    controls: {
      'halve-mask': {
        ...HALVE_MASK,
        lowers: [...Object.keys(POPULATIONS).map((name) => `${name}_agreement`), 'kept_from_snr10'],
        raises: LOSSES,
      },
    },
  }),
  load: () => import('./agreement.js'),
});

export const pool = defineComponent({
  name: 'radio/pool',
  summary: 'pool the decisions of radio/agreement over images that are each too small for a limit of a few per cent',
  kinds: ['scorer'],
  parameters: poolParameters,
  contract: (parameters) => ({
    reads: ['decisions'],
    metrics: gateMetrics(parameters, SKIES),
    controls: { 'halve-mask': { ...HALVE_MASK, spoils: 'decisions', lowers: ['kept_from_snr10'], raises: LOSSES } },
  }),
  load: () => import('./pool.js'),
});
