// The scorers of identifications, and of quantities against a simulation.
import * as z from 'zod';
import { defineComponent } from '../../../core/component.js';
import { count, share } from '../../../core/metric-specs.js';
import { acceptance, conditions, log2, texts } from '../parameters.js';

const expectedParameters = acceptance.extend({
  peptides: texts.default([]).describe('their sequences'),
  level: z.enum(['peptide', 'psm']).default('peptide').describe('which q-value must be within q'),
});
const entrapmentParameters = acceptance.extend({
  tag: z.string().min(1).default('entrap_').describe('what an entrapment has in its name, and its target lacks'),
});
const ratioParameters = z.strictObject({ conditions });

export type ExpectedParameters = z.output<typeof expectedParameters>;
export type EntrapmentParameters = z.output<typeof entrapmentParameters>;
export type RatioParameters = z.output<typeof ratioParameters>;

const ACCEPTED = {
  accepted_psms: count('the matches to targets within q', 'higher'),
  accepted_peptides: count('the peptides within q', 'higher'),
};
const ACCEPT_ALL = { summary: 'sets every q-value to 0', spoils: 'psms' };
const DROP_PEPTIDES = { summary: 'keeps every second peptide', spoils: 'psms' };

export const expected = defineComponent({
  name: 'proteomics/expected',
  summary: 'count the expected peptides that a search recovers at a q-value',
  kinds: ['scorer'],
  parameters: expectedParameters,
  contract: () => ({
    reads: ['psms'],
    mayReadTruth: { peptides: 'more of them, in a column "peptide"' },
    metrics: {
      ...ACCEPTED,
      expected_peptides: count('those that are listed', 'neither'),
      recovered_peptides: count('those of them that are accepted', 'higher', 0),
      recovered_share: { ...share('the second over the first', 'higher'), out_of: 'expected_peptides' },
    },
    controls: {
      'drop-peptides': {
        summary: 'drops the expected peptides, and every second other one',
        spoils: 'psms',
        lowers: [...Object.keys(ACCEPTED), 'recovered_peptides', 'recovered_share'],
      },
    },
  }),
  load: () => import('./expected.js'),
});

export const truth = defineComponent({
  name: 'proteomics/truth',
  summary: "hold a search's claimed false-discovery rate against the truth of a simulation",
  kinds: ['scorer'],
  parameters: acceptance,
  contract: () => ({
    reads: ['psms'],
    readsTruth: ['psms'],
    metrics: {
      ...ACCEPTED,
      psm_fdp: {
        ...share('the share of the accepted matches that are wrong', 'lower', 0.005),
        out_of: 'accepted_psms',
      },
      psm_recall: share(
        'of the spectra whose peptide is in the database, the share that is rightly accepted',
        'higher',
      ),
      peptide_fdp: {
        ...share('the share of the accepted peptides that no run has', 'lower', 0.005),
        out_of: 'accepted_peptides',
      },
      peptide_recall: share(
        'of the peptides that have a spectrum and are in the database, the share accepted',
        'higher',
      ),
    },
    controls: {
      'accept-all': { ...ACCEPT_ALL, raises: ['psm_fdp', 'peptide_fdp'] },
      'drop-peptides': { ...DROP_PEPTIDES, lowers: [...Object.keys(ACCEPTED), 'psm_recall', 'peptide_recall'] },
    },
  }),
  load: () => import('./truth.js'),
});

export const ratios = defineComponent({
  name: 'proteomics/ratios',
  summary: "compare any program's ratios with those that a simulation gave its peptides",
  kinds: ['scorer'],
  parameters: ratioParameters,
  contract: () => ({
    reads: ['quant', 'design'],
    readsTruth: ['quant'],
    mayRead: { fasta: 'the search database, which gives species to bare accessions' },
    metrics: {
      quantified_share: share('the share of the true peptides that have a value in both conditions', 'higher'),
      false_features: count('the features with such values whose peptide is not in the sample', 'lower', 3),
      ratio_bias: log2('the median of the found less the true ratio', 'zero'),
      ratio_error_median: log2('the median size of that error'),
      ratio_error_p95: log2('its 95th percentile'),
    },
    controls: {
      'drop-features': { summary: 'keeps every second feature', spoils: 'quant', lowers: ['quantified_share'] },
      'scale-up': {
        summary: 'doubles the intensities of A',
        spoils: 'quant',
        raises: ['ratio_bias', 'ratio_error_median', 'ratio_error_p95'],
      },
      'scale-down': { summary: 'halves them', spoils: 'quant', lowers: ['ratio_bias'] },
    },
  }),
  load: () => import('./ratios.js'),
});

const VERDICT = '1 (valid) if it is within q, -1 (invalid) if the lower bound is beyond q, and else 0';

export const entrapment = defineComponent({
  name: 'proteomics/entrapment',
  summary: "estimate a search's false discoveries from its matches to entrapment peptides",
  kinds: ['scorer'],
  parameters: entrapmentParameters,
  contract: () => ({
    reads: ['psms'],
    mayRead: {
      fasta: 'the database that was searched',
      pairs: 'in its place, a table of sequence, peptide_type and peptide_pair_index',
    },
    metrics: {
      judged_peptides: count('the peptides within q', 'higher'),
      entrapment_hits: count('those of them that only entrapments have', 'lower', 3),
      entrapment_ratio: count("the database's entrapment peptides over its target ones", 'neither'),
      lower_bound_FDP: { ...share('the hits over the peptides', 'lower', 0.005), out_of: 'judged_peptides' },
      combined_FDP: share('an upper estimate, from the ratio', 'lower', 0.005),
      paired_FDP: share('a tighter one, from how each entrapment fares against its own target', 'lower', 0.005),
      verdict_combined: count(`for the combined estimate: ${VERDICT}`, 'higher', 0),
      verdict_paired: count('the same for the paired one', 'higher', 0),
    },
    controls: {
      'accept-all': {
        ...ACCEPT_ALL,
        raises: ['entrapment_hits', 'lower_bound_FDP', 'combined_FDP', 'paired_FDP'],
        lowers: ['verdict_combined', 'verdict_paired'],
      },
      'drop-peptides': { ...DROP_PEPTIDES, lowers: ['judged_peptides'] },
    },
  }),
  load: () => import('./entrapment.js'),
});
