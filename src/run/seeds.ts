// Judges the seeds of an experiment together.
import { median } from 'simple-statistics';
import { seedFolder, type Trial } from '../catalogue/plan.js';
import { type Check, checkSeeds } from '../core/gate.js';
import { groupBy } from '../core/group.js';
import type { Measurement } from '../core/metric.js';
import type { ExperimentResult } from '../records/results.js';
import { describeTraits } from './traits.js';
import { judgeExperiment } from './verdict.js';

/** An error on any seed is the experiment's: no count of successes excuses a program that broke. */
export function poolSeeds(trial: Trial, results: readonly ExperimentResult[]): ExperimentResult {
  const common = {
    seed: trial.seed,
    wallSeconds: results.reduce((sum, { wallSeconds }) => sum + wallSeconds, 0),
    stages: results.flatMap(({ seed, stages }) =>
      stages.map((stage) => ({ ...stage, name: `${seedFolder(seed)}/${stage.name}` })),
    ),
  };
  const broken = results.filter(({ error }) => error);
  const skipped = results.find(({ status }) => status === 'skipped');
  if (skipped && broken.length === 0)
    return { status: 'skipped', reason: skipped.reason, ...common, metrics: {}, gates: [] };

  // An error that is expected must not hide another.
  const worst = broken.find((result) => !judgeExperiment(result, trial).known) ?? broken[0];
  const error = worst?.error && { ...worst.error, message: `seed ${worst.seed}: ${worst.error.message}` };
  const valuesOf = (metric: string): (Measurement | undefined)[] => results.map(({ metrics }) => metrics[metric]);
  const names = new Set(results.flatMap(({ metrics }) => Object.keys(metrics)));
  const metrics = Object.fromEntries([...names].map((name) => [name, medianOf(valuesOf(name), results)]));
  const gates = [
    ...(error ? [] : trial.bounds).map((bound) => checkSeeds(bound, valuesOf(bound.metric))),
    ...worstOwnChecks(results),
  ];
  return {
    ...judgeExperiment({ error, gates }, trial),
    error,
    ...common,
    metrics,
    traits: describeTraits(trial, metrics, gates),
    seeds: results.map(({ seed, metrics: own }) => ({ seed, metrics: own })),
    gates,
  };
}

function medianOf(values: readonly (Measurement | undefined)[], results: readonly ExperimentResult[]): Measurement {
  const lacking = values.findIndex((value) => typeof value !== 'number');
  if (lacking < 0) return median(values as number[]);
  const { unavailable = 'it was not reported' } = (values[lacking] ?? {}) as { unavailable?: string };
  return { unavailable: `seed ${results[lacking].seed}: ${unavailable}` };
}

/** A program's own floor must hold on every seed. */
function worstOwnChecks(results: readonly ExperimentResult[]): Check[] {
  const byFloor = groupBy(
    results.flatMap(({ gates }) => gates),
    ({ metric, sense }) => `${sense} ${metric}`,
  );
  return Array.from(byFloor.values(), (checks) => checks.find(({ passed }) => !passed) ?? checks[0]);
}
