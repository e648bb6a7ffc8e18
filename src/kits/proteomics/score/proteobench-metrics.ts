// ProteoBench's metrics at one level of observation. NaN stands for a metric over nothing.
import { areaUnderRoc, meanOf, medianOf, quantileOf } from '../../../numerics/quantiles.js';
import type { Quant } from '../formats/quant.js';
import { DECOY } from '../formats/species.js';
import { type Features, gather, membersOf } from './features.js';
import type { Module } from './modules.js';
import { AGGREGATES, CV_QUANTILES } from './proteobench-declaration.js';

type Values = Record<string, number>;

interface Species {
  name: string;
  expected: number;
  members: Int32Array;
  log2Ratios: Float64Array;
}

const AGGREGATE = { median: medianOf, mean: meanOf };

function meanOfDefined(values: readonly number[]): number {
  return meanOf(values.filter((value) => !Number.isNaN(value)));
}

function countOf(species: readonly Species[]): number {
  return species.reduce((sum, { members }) => sum + members.length, 0);
}

/** Each log ratio less its species' centre, species after species. */
function offsets(species: readonly Species[], centreOf: (each: Species) => number): Float64Array {
  const all = new Float64Array(species.reduce((sum, { log2Ratios }) => sum + log2Ratios.length, 0));
  let length = 0;
  for (const each of species) {
    const [centre, { log2Ratios }] = [centreOf(each), each];
    for (let index = 0; index < log2Ratios.length; index++) all[length++] = log2Ratios[index] - centre;
  }
  return all;
}

function sizes(values: Float64Array): Float64Array {
  for (let index = 0; index < values.length; index++) values[index] = Math.abs(values[index]);
  return values;
}

/** An aggregate of the distances from a centre: for each species, their average, and for all together. */
function distances(
  prefix: string,
  species: readonly Species[],
  aggregate: (values: Float64Array) => number,
  centreOf: (each: Species) => number,
): Values {
  const all = sizes(offsets(species, centreOf));
  let end = 0;
  const own = species.map(({ log2Ratios: { length } }) => {
    end += length;
    return aggregate(all.subarray(end - length, end));
  });
  return {
    [`${prefix}_global`]: aggregate(all),
    [`${prefix}_eq_species`]: meanOfDefined(own),
    ...Object.fromEntries(species.map(({ name }, index) => [`${prefix}_${name}`, own[index]])),
  };
}

const expectedOf = ({ expected }: Species): number => expected;

function variance(values: Float64Array): number {
  const mean = meanOf(values);
  let squares = 0;
  for (let index = 0; index < values.length; index++) squares += (values[index] - mean) ** 2;
  return values.length > 1 ? squares / (values.length - 1) : Number.NaN;
}

/** The unchanged species is the one, of those present, whose expected ratio is nearest to 1. */
function rocAuc(species: readonly Species[]): number {
  const [unchanged, ...changed] = species
    .filter(({ members }) => members.length > 0)
    .sort((a, b) => Math.abs(a.expected) - Math.abs(b.expected));
  if (!unchanged) return Number.NaN;
  const [positives, negatives] = [changed, [unchanged]].map((group) => sizes(offsets(group, () => 0)));
  return areaUnderRoc(positives, negatives);
}

function plasmaMetrics(species: readonly Species[], { means }: Features, usual: Values): Values {
  const spikeIns = species.filter(({ name }) => name !== 'HUMAN');
  const human = species.filter(({ name }) => name === 'HUMAN').map(({ members }) => members);
  const values: Values = { nr_quantified_spike_ins: countOf(spikeIns) };
  for (const { name, members } of species) values[`nr_quantified_${name}`] = members.length;
  for (const aggregate of AGGREGATES) {
    const name = `${aggregate}_abs_log2_fc_error_spike_ins`;
    const { _global, _eq_species } = distances('', spikeIns, AGGREGATE[aggregate], expectedOf);
    Object.assign(values, { [name]: _global, [`${name}_global`]: _global, [`${name}_eq_species`]: _eq_species });
    values[`${aggregate}_abs_epsilon_human_plasma`] = usual[`${aggregate}_abs_epsilon_HUMAN`];
  }
  const [a, b] = means.map((side) => {
    const decades = gather(side, ...human).map(Math.log10);
    return quantileOf(decades, 0.9) - quantileOf(decades, 0.1);
  });
  const range = 'dynamic_range_human_plasma';
  return { ...values, [`${range}_A`]: a, [`${range}_B`]: b, [`${range}_mean`]: (a + b) / 2 };
}

export function metricsAt(leastObservations: number, quant: Quant, features: Features, module: Module): Values {
  const species = Object.entries(module.ratios).map(([name, ratio], index): Species => {
    const members = membersOf(quant, features, index, leastObservations);
    return { name, members, expected: Math.log2(ratio), log2Ratios: gather(features.log2Ratios, members) };
  });
  const groups = species.map(({ members }) => members);
  const values: Values = { nr_feature: countOf(species) };
  for (const name of AGGREGATES) {
    const aggregate = AGGREGATE[name];
    const centres = new Map(species.map((each) => [each, aggregate(each.log2Ratios)]));
    Object.assign(
      values,
      distances(`${name}_abs_epsilon`, species, aggregate, expectedOf),
      distances(`${name}_abs_epsilon_precision`, species, aggregate, (each) => centres.get(each) ?? Number.NaN),
    );
    for (const [each, centre] of centres) values[`${name}_log2_empirical_${each.name}`] = centre;
  }
  const variations = features.variations.map((side) => gather(side, ...groups));
  for (const [name, share] of Object.entries(CV_QUANTILES))
    values[`CV_${name}`] = meanOfDefined(variations.map((side) => quantileOf(side, share)));
  values.variance_epsilon_global = variance(offsets(species, expectedOf));
  values.roc_auc = rocAuc(species);
  values.nr_decoy_features = 0;
  for (const members of groups)
    for (const member of members) if (quant.flags[member] & DECOY) values.nr_decoy_features++;
  return module.isPlasma ? { ...values, ...plasmaMetrics(species, features, values) } : values;
}
