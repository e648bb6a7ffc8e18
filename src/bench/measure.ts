import type { Plan } from '../catalogue/plan.js';
import { type Extras, type Run, type RunOptions, runPlan } from '../run/run.js';
import type { Analyser } from '../run/trial.js';

export interface MeasureOptions extends RunOptions {
  /** An earlier run, against which a regression fails this one. */
  baseline?: string;
  /** Runs one part of the experiments, such as `2/4`. */
  shard?: string;
  /** An earlier run by whose times the shards are balanced. Default: the baseline. */
  durations?: string;
}

/** Runs a plan with its benchmarks, fits, baseline and shard. The code for each loads only when it is needed. */
export async function runAndMeasure(plan: Plan, options: MeasureOptions): Promise<Run> {
  const { baseline, shard, durations = baseline } = options;
  const extras: Extras = { analyse: analyserOf(plan) };
  let { trials } = plan;
  if (shard !== undefined) {
    const { dealShards, parseShard } = await import('../run/shard.js');
    const { index, count } = parseShard(shard);
    const earlier = durations === undefined ? undefined : (await import('../records/read.js')).readRun(durations);
    extras.shard = { index, count, ids: trials.map(({ id }) => id) };
    trials = dealShards(trials, count, earlier?.summary.experiments)[index - 1];
  }
  if (baseline !== undefined)
    extras.review = (await import('../floors/baseline.js')).reviewerOf(baseline, plan, trials);
  return runPlan({ ...plan, trials }, options, extras);
}

function analyserOf(plan: Plan): Analyser {
  return async (trial, batch) => {
    if (trial.bench) return (await import('./experiment.js')).benchExperiment(plan, trial, trial.bench, batch);
    const points = (trial.sweep ?? []).map(({ id, size, threads }) => ({
      size,
      threads,
      metrics: batch.finished.get(id)?.metrics ?? {},
    }));
    return { metrics: (await import('./scaling.js')).fitScaling(points) };
  };
}
