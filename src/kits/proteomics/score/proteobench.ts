import { singlePath } from '../../../core/artifact.js';
import type { Context, Products } from '../../../core/component.js';
import { InputError } from '../../../core/errors.js';
import { type Metrics, measured } from '../../../core/metric.js';
import type { Quant } from '../formats/quant.js';
import { type Runs, readRuns } from '../formats/runs.js';
import { summarise } from './features.js';
import { ratioFigures } from './figures.js';
import { absentSpecies, loadQuant } from './load-quant.js';
import { MODULES, type Module } from './modules.js';
import type { ScoreParameters } from './proteobench-declaration.js';
import { metricsAt } from './proteobench-metrics.js';
import { spoilQuant } from './spoil.js';

async function ownRuns({ runs, conditions }: ScoreParameters, { inputs }: Context): Promise<Runs | undefined> {
  if (runs) return [runs.A.map((name) => ({ name })), runs.B.map((name) => ({ name }))];
  if (inputs.design) return readRuns(singlePath(inputs, 'design'), conditions);
  if (conditions) throw new InputError('"conditions" chooses from a design, but none is given');
  return undefined;
}

/** What the user gives comes before what the module says. */
async function designOf(parameters: ScoreParameters, context: Context): Promise<Module> {
  const module: Module | undefined = parameters.module && MODULES[parameters.module];
  const runs = (await ownRuns(parameters, context)) ?? module?.runs;
  if (!runs?.every(({ length }) => length > 0))
    throw new InputError('both conditions need runs; give "module", "runs" or a design');
  const most = Math.max(parameters.min_observations, ...parameters.levels);
  if (most > runs.flat().length)
    throw new InputError(
      `no feature can have ${most} observations in ${runs.flat().length} runs; lower "min_observations"`,
    );
  const { ratios = module?.ratios ?? {}, feature: level = module?.level ?? 'ion' } = parameters;
  return { ...module, runs, ratios, level };
}

function warningsOn(
  { features, intensities, runCount }: Quant,
  { runs }: Module,
  absent: readonly string[],
): string[] | undefined {
  const isObserved = (run: number): boolean => {
    for (let at = run; at < intensities.length; at += runCount) if (intensities[at] > 0) return true;
    return false;
  };
  const warnings = runs
    .flat()
    .flatMap(({ name }, run) => (isObserved(run) ? [] : `the run ${name} has no intensities`));
  warnings.push(...absent.map((species) => `no feature is of ${species}`));
  if (features.nameOf(0).endsWith('/-1'))
    warnings.push('Sage has summed the charge states, so these are not ions; set "combine_charge_states" to false');
  return warnings.length > 0 ? warnings : undefined;
}

export async function run(parameters: ScoreParameters, context: Context): Promise<Products> {
  const { min_observations: headline, levels, published_mapper } = parameters;
  const design = await designOf(parameters, context);
  const quant = await context.span('read', () => loadQuant(design, context, published_mapper));
  const absent = absentSpecies(quant, design);
  // ProteoBench scores a module without one, but in a design of one's own it is most likely a slip.
  if (parameters.ratios && absent.length > 0)
    throw new InputError(
      `${singlePath(context.inputs, 'quant')}: no protein has "_${absent[0]}" in its name; correct it in "ratios", letter case too`,
    );
  const features = summarise(quant, design);
  const byLevel = new Map(
    [...new Set([headline, ...levels])].map((level) => [level, metricsAt(level, quant, features, design)]),
  );
  const named = (prefix: string, level: number): Metrics =>
    Object.fromEntries(
      Object.entries(byLevel.get(level) ?? {}).map(([name, value]) => [
        prefix + name,
        measured(value, `too few such features are in ${level} runs or more`),
      ]),
    );
  return {
    metrics: Object.assign(
      named('', headline),
      { nr_decoy_rows: quant.decoyRows },
      ...levels.map((level) => named(`k${level}.`, level)),
    ),
    figures: context.wantsFigures ? ratioFigures(quant, features, design, headline) : undefined,
    warnings: warningsOn(quant, design, absent),
  };
}

export async function spoil(control: string, parameters: ScoreParameters, context: Context): Promise<string> {
  const design = await designOf(parameters, context);
  return spoilQuant(control, await loadQuant(design, context, parameters.published_mapper), design, context);
}
