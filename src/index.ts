import { type MeasureOptions, runAndMeasure } from './bench/measure.js';
import { type PlanOptions, planCatalogue } from './catalogue/load.js';
import { loadRegistry } from './core/registry.js';
import { kits } from './kits.js';
import type { Run } from './run/run.js';

export { CatalogueError, type Problem } from './catalogue/problems.js';
export { type Artifact, listPaths, type Paths, singlePath } from './core/artifact.js';
export {
  type Component,
  type Context,
  type Contract,
  defineComponent,
  type Implementation,
  type Products,
} from './core/component.js';
export { type ErrorClass, InputError, StageError } from './core/errors.js';
export type { Figure } from './core/figure.js';
export type { Check } from './core/gate.js';
export type { Measurement, Metrics } from './core/metric.js';
export type { ExperimentResult, Status, Summary } from './records/results.js';
export type { Progress } from './run/run.js';
export type { MeasureOptions as RunOptions, PlanOptions, Run };

/**
 * Validates a whole catalogue and returns the ids that the options select, in running order.
 * Throws a `CatalogueError` that lists every problem.
 *
 * @example
 * const ids = await checkCatalogue({ dir: 'experiments', labels: ['fast'] });
 */
export async function checkCatalogue(options: PlanOptions = {}): Promise<string[]> {
  return (await planCatalogue(await loadRegistry(kits), options)).trials.map((trial) => trial.id);
}

/**
 * Does what `truthgate run` does. A failed experiment is part of the summary, and is not thrown.
 *
 * @example
 * const { summary } = await runCatalogue({ ids: ['crowded-field'], out: 'runs/today' });
 * if (summary.status !== 'passed') process.exitCode = 1;
 */
export async function runCatalogue(options: PlanOptions & MeasureOptions = {}): Promise<Run> {
  return runAndMeasure(await planCatalogue(await loadRegistry(kits), options), options);
}
