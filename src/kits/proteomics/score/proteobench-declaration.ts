import * as z from 'zod';
import { type Contract, defineComponent } from '../../../core/component.js';
import type { MetricSpec } from '../../../core/metric.js';
import { count, share } from '../../../core/metric-specs.js';
import { oneOrMany } from '../../../core/schemas.js';
import { conditions, log2, speciesRatios, texts } from '../parameters.js';
import { MODULES, type Module, type ModuleName, PUBLISHED_MAPPER } from './modules.js';

export const scoreParameters = z
  .strictObject({
    module: z
      .enum(Object.keys(MODULES) as ModuleName[])
      .optional()
      .describe("ProteoBench's runs, species and ratios"),
    min_observations: z.int().min(1).default(3).describe('score the features that this many runs have'),
    levels: oneOrMany(z.int().min(1)).default([]).describe('further values of that, whose metrics are kN.NAME'),
    ratios: speciesRatios.optional().describe('your own species, each with its expected A over B'),
    runs: z.strictObject({ A: texts, B: texts }).optional().describe('your own runs, in place of a design file'),
    conditions,
    feature: z.enum(['ion', 'peptidoform']).optional().describe("what is counted (default: the module's, or ion)"),
    published_mapper: z
      .boolean()
      .optional()
      .describe("download ProteoBench's mapper (default: outside a catalogue, where nothing else gives species)"),
  })
  .refine(({ module, ratios }) => module || ratios, {
    path: ['module'],
    message: `choose from ${Object.keys(MODULES).join(', ')}, or give your own "ratios"`,
  });

export type ScoreParameters = z.output<typeof scoreParameters>;

export const AGGREGATES = ['median', 'mean'] as const;
export const CV_QUANTILES = { median: 0.5, q75: 0.75, q90: 0.9, q95: 0.95 };

type Specs = Record<string, MetricSpec>;

function usualMetrics(species: readonly string[]): Specs {
  const specs: Specs = { nr_feature: count('the features, with those that have no ratio', 'higher') };
  const groups = [
    ['global', 'all features'],
    ['eq_species', 'each species, averaged'],
    ...species.map((name) => [name, name]),
  ];
  for (const aggregate of AGGREGATES) {
    for (const [name, group] of groups)
      specs[`${aggregate}_abs_epsilon_${name}`] = log2(`the distance from the expected ratio, for ${group}`);
    for (const [name, group] of groups)
      specs[`${aggregate}_abs_epsilon_precision_${name}`] = log2(
        `that from the species' own ${aggregate}, for ${group}`,
      );
    for (const name of species) specs[`${aggregate}_log2_empirical_${name}`] = log2(`A over B for ${name}`, 'neither');
  }
  for (const [name, quantile] of Object.entries(CV_QUANTILES))
    specs[`CV_${name}`] = share(`the ${quantile} quantile of the variation between replicates`, 'lower', 0.01);
  return {
    ...specs,
    variance_epsilon_global: share('the variance of the found minus the expected log2 ratio', 'lower', 0.01),
    roc_auc: share('how well the size of a log ratio tells changed species from the unchanged one', 'higher', 0.01),
    nr_decoy_features: count('the features that are decoys, which ProteoBench scores too', 'lower'),
  };
}

function plasmaMetrics(species: readonly string[]): Specs {
  const specs: Specs = {};
  for (const aggregate of AGGREGATES) {
    const name = `${aggregate}_abs_log2_fc_error_spike_ins`;
    specs[name] = specs[`${name}_global`] = log2('the distance from the expected ratio, for all but HUMAN');
    specs[`${name}_eq_species`] = log2('the same for each of those species, averaged');
    specs[`${aggregate}_abs_epsilon_human_plasma`] = log2('the same for HUMAN');
  }
  for (const name of ['spike_ins', ...species])
    specs[`nr_quantified_${name}`] = count(`the features of ${name}`, 'higher');
  for (const name of ['A', 'B', 'mean'])
    specs[`dynamic_range_human_plasma_${name}`] = {
      summary: 'the 90th over the 10th percentile of human intensities',
      unit: 'log10',
      better: 'higher',
    };
  return specs;
}

function contract({ module, ratios, levels, published_mapper }: ScoreParameters): Contract {
  const known: Module | undefined = module && MODULES[module];
  const species = Object.keys(ratios ?? known?.ratios ?? {});
  const specs = { ...usualMetrics(species), ...(known?.isPlasma && plasmaMetrics(species)) };
  const prefixes = ['', ...levels.map((level) => `k${level}.`)];
  const metrics = Object.fromEntries(
    prefixes.flatMap((prefix) => Object.entries(specs).map(([name, spec]) => [prefix + name, spec])),
  );
  const named = (pattern: RegExp): string[] => Object.keys(metrics).filter((name) => pattern.test(name));
  return {
    reads: ['quant'],
    mayRead: {
      design: 'the runs and their conditions, as SDRF or the columns run and condition',
      mapper: 'a table of gene_name (an accession) and description (its name, with the species)',
      fasta: 'the search database, which gives species to bare accessions too',
    },
    metrics: { ...metrics, nr_decoy_rows: count('the rows that are flagged or named as decoys', 'lower') },
    downloads: published_mapper ? [PUBLISHED_MAPPER] : undefined,
    controls: {
      'drop-features': { summary: 'keeps every second feature', spoils: 'quant', lowers: named(/nr_(feature|quant)/) },
      'scale-up': {
        summary: 'doubles the intensities of A',
        spoils: 'quant',
        raises: named(/empirical|_abs_(?!epsilon_precision)/),
      },
      'scale-down': { summary: 'halves them', spoils: 'quant', lowers: named(/empirical/) },
      scatter: {
        summary: 'multiplies each intensity by a factor from 1/8 to 8',
        spoils: 'quant',
        raises: named(/precision|CV_|variance/),
        lowers: named(/roc_auc/),
      },
    },
  };
}

export const score = defineComponent({
  name: 'proteomics/score',
  summary: "score any program's quantities of a mixed-species experiment, as ProteoBench does",
  kinds: ['scorer'],
  parameters: scoreParameters,
  sample: { module: 'dda-ion-qexactive' },
  contract,
  load: () => import('./proteobench.js'),
});
