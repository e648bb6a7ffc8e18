import type { Plan } from '../catalogue/plan.js';
import { type Run, type RunOptions, runPlan } from '../run/run.js';

/** Runs a plan with its benchmarks and fits, whose code loads only when a trial has one. */
export function runAndMeasure(plan: Plan, options: RunOptions): Promise<Run> {
  return runPlan(plan, options, async (trial, batch) => {
    if (trial.bench) return (await import('./experiment.js')).benchExperiment(plan, trial, trial.bench, batch);
    const points = (trial.sweep ?? []).map(({ id, size, threads }) => ({
      size,
      threads,
      metrics: batch.finished.get(id)?.metrics ?? {},
    }));
    return { metrics: (await import('./scaling.js')).fitScaling(points) };
  });
}
