import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { AGAINST_REFERENCE, BENCH_STAGE, type BenchPlan, type Plan, type Trial } from '../catalogue/plan.js';
import { StageError } from '../core/errors.js';
import { trialEnvironment } from '../run/environment.js';
import type { Batch, Findings } from '../run/trial.js';
import { compare, type Side } from './compare.js';
import { calibrateLaunch } from './launch.js';
import type { Role } from './pairs.js';
import { buildOf, Revisions, requireCheckoutUse } from './revisions.js';
import { workflowSide } from './sides.js';

/** Carries out an experiment's `bench:`, after its stages have run and so made the inputs. */
export async function benchExperiment(plan: Plan, trial: Trial, spec: BenchPlan, batch: Batch): Promise<Findings> {
  const { against, build: _, because, declaredAt, ...settings } = spec;
  const { signal } = batch;
  const bench = {
    folder: join(batch.runFolder, trial.id, BENCH_STAGE),
    env: trialEnvironment(batch.env, trial),
    signal,
  };
  mkdirSync(bench.folder);
  const launch = await calibrateLaunch(bench);
  const revisions = new Revisions(plan.checkout, batch.runFolder, bench);
  const side = (role: Role): Side => {
    if (against === AGAINST_REFERENCE) {
      const label = role === 'baseline' ? 'reference' : 'workflow';
      return {
        ...workflowSide(role, trial, batch, launch, role === 'baseline' ? trial.reference : undefined),
        label,
      };
    }
    return revisions.side(role, role === 'baseline' ? against : undefined, (tree) => {
      const there = plan.trialAt(trial.id, tree).trial;
      requireCheckoutUse(there, tree);
      return { ...workflowSide(role, there, batch, launch), ...buildOf(there, batch.env) };
    });
  };

  try {
    const sides = { baseline: side('baseline'), candidate: side('candidate') };
    const onPair = (pair: number): void => batch.onStage(trial.id, `bench, pair ${pair}`);
    const conditions = { signal, launchPeakMib: launch.peakMib, onPair };
    const comparison = await compare(sides, { ...settings, seed: trial.seed }, conditions);
    signal.throwIfAborted();
    const { verdict, reason, metrics } = comparison;
    if (verdict === 'error') throw new StageError('exit', reason ?? '');
    const gate = {
      metric: 'bench.ratio',
      value: metrics.ratio,
      sense: 'max',
      floor: spec.limit,
      because,
      declaredAt,
    } as const;
    return {
      comparison,
      metrics: Object.fromEntries(Object.entries(metrics).map(([name, value]) => [`bench.${name}`, value])),
      checks: verdict === 'pass' || verdict === 'fail' ? [{ ...gate, passed: verdict === 'pass' }] : [],
    };
  } finally {
    revisions.remove();
  }
}
