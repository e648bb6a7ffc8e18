// Quantities against the ratio that a simulation gave each peptide.
import { singlePath } from '../../../core/artifact.js';
import type { Context, Products } from '../../../core/component.js';
import { measured } from '../../../core/metric.js';
import { medianOf, quantileOf } from '../../../numerics/quantiles.js';
import { peptideKey } from '../formats/psms.js';
import type { Design } from '../formats/quant.js';
import { readRuns } from '../formats/runs.js';
import { readTruePeptides, type TruePeptide } from '../formats/truth-tables.js';
import type { RatioParameters } from './declarations.js';
import { summarise } from './features.js';
import { loadQuant } from './load-quant.js';
import { spoilQuant } from './spoil.js';

async function readTruth(
  { conditions }: RatioParameters,
  { inputs, truth }: Context,
): Promise<[TruePeptide[], Design]> {
  const peptides = await readTruePeptides(singlePath(truth, 'quant'));
  const runs = await readRuns(singlePath(inputs, 'design'), conditions);
  return [
    peptides,
    { level: 'ion', runs, ratios: Object.fromEntries(peptides.map(({ species, ratio }) => [species, ratio])) },
  ];
}

export async function run(parameters: RatioParameters, context: Context): Promise<Products> {
  const [peptides, design] = await readTruth(parameters, context);
  const trueRatios = new Map(peptides.map(({ peptide, ratio }) => [peptide, Math.log2(ratio)]));
  const quant = await loadQuant(design, context, false);
  const { log2Ratios } = summarise(quant, design);
  const withRatio = quant.features
    .names()
    .map((feature, place) => ({
      peptide: peptideKey(feature),
      log2Ratio: log2Ratios[place],
    }))
    .filter(({ log2Ratio }) => !Number.isNaN(log2Ratio));
  const real = withRatio.filter(({ peptide }) => trueRatios.has(peptide));
  const errors = Float64Array.from(real, ({ peptide, log2Ratio }) => log2Ratio - (trueRatios.get(peptide) ?? 0));
  const sizes = errors.map(Math.abs);
  const none = 'no true peptide has a value in both conditions';
  return {
    metrics: {
      quantified_share: measured(new Set(real.map(({ peptide }) => peptide)).size / trueRatios.size),
      false_features: withRatio.length - real.length,
      ratio_bias: measured(medianOf(errors), none),
      ratio_error_median: measured(medianOf(sizes), none),
      ratio_error_p95: measured(quantileOf(sizes, 0.95), none),
    },
    totals: { quantified_share: trueRatios.size },
  };
}

export async function spoil(control: string, parameters: RatioParameters, context: Context): Promise<string> {
  const [, design] = await readTruth(parameters, context);
  return spoilQuant(control, await loadQuant(design, context, false), design, context);
}
