// `truthgate bench`: two commands or two experiments, each at the working tree or at a ref.
import { join } from 'node:path';
import type { Plan, Trial } from '../catalogue/plan.js';
import { StageError } from '../core/errors.js';
import { quoteCommand } from '../execute/programs.js';
import { findCheckout } from '../git/checkout.js';
import { sourceWarnings } from '../git/revision.js';
import { toJson, writeAtomically } from '../io/files.js';
import type { Comparison, Protocol } from '../records/comparison.js';
import type { ExperimentResult } from '../records/results.js';
import { causes } from '../report/wording.js';
import { describeSetting, type Setting } from '../run/provenance.js';
import { runPlan } from '../run/run.js';
import { claimRunFolder } from '../run/run-folder.js';
import { compare, type Side } from './compare.js';
import { calibrateLaunch, inShell } from './launch.js';
import type { Role } from './pairs.js';
import { Revisions, requireCheckoutUse } from './revisions.js';
import { commandSide, workflowSide } from './sides.js';

export interface Target {
  /** A line for the shell, or with a plan the id of a trial. */
  name: string;
  ref?: string;
}

export interface BenchRequest {
  targets: Record<Role, Target>;
  plan?: Plan;
  protocol: Protocol;
  /** A line for the shell, run in each work tree. */
  build?: string;
  out?: string;
  signal: AbortSignal;
  onPair?(pair: number): void;
}

export type Evidence = Setting & Comparison & { folder: string; warnings: string[] };

/** Runs the comparison, and leaves its evidence in `bench.json`. */
export async function runBench({
  targets,
  plan,
  protocol,
  build,
  out,
  signal,
  onPair,
}: BenchRequest): Promise<Evidence> {
  const home = plan?.checkout ?? findCheckout(process.cwd(), process.cwd());
  const setting = describeSetting(home);
  const folder = claimRunFolder(out, setting.startedAt, 'bench.json');
  const bench = { folder, env: { ...process.env }, signal };
  const revisions = new Revisions(home, folder, bench);
  const atRefs = Boolean(targets.baseline.ref ?? targets.candidate.ref);
  const finished = new Map<string, ExperimentResult>();
  const batch = { runFolder: join(folder, 'experiments'), env: bench.env, signal, finished, onStage() {} };
  const launch = await calibrateLaunch(bench);

  const sideIn = (role: Role, tree?: string): Side => {
    const { name } = targets[role];
    if (!plan)
      return commandSide(
        role,
        name.replaceAll('{checkout}', quoteCommand([tree ?? home])),
        tree ?? process.cwd(),
        bench,
        launch,
      );
    const trial = plan.trialAt(name, tree ?? home);
    if (tree) requireCheckoutUse(trial, tree);
    return workflowSide(role, trial, trial.stages, batch, launch);
  };
  const side = (role: Role): Side => {
    const { name, ref } = targets[role];
    const steps = build ? inShell(build) : plan?.trialAt(name, home).bench?.build;
    const plain = atRefs ? revisions.side(role, ref, steps, (tree) => sideIn(role, tree)) : sideIn(role);
    return plan ? afterScience(plain, role, () => finished.get(name)) : plain;
  };

  try {
    const sides = { baseline: side('baseline'), candidate: side('candidate') };
    if (plan) {
      const trials = plan.trials.map(
        (trial): Trial => ({
          ...trial,
          bench: undefined,
          bounds: trial.bounds.filter(({ metric }) => !metric.startsWith('bench.')),
        }),
      );
      const { summary } = await runPlan({ ...plan, trials }, { out: batch.runFolder, signal });
      for (const [id, result] of Object.entries(summary.experiments)) finished.set(id, result);
      signal.throwIfAborted();
    }
    const comparison = await compare(sides, protocol, { signal, launchPeakMib: launch.peakMib, onPair });
    const evidence = { ...setting, ...comparison, folder, warnings: sourceWarnings(home, setting) };
    writeAtomically(join(folder, 'bench.json'), toJson(evidence), { durable: true });
    return evidence;
  } finally {
    revisions.remove();
  }
}

/** An experiment is timed only once it has run whole. A candidate must also pass its gates: fast and wrong is no pass. */
function afterScience(side: Side, role: Role, resultOf: () => ExperimentResult | undefined): Side {
  return {
    ...side,
    async prepare() {
      const result = resultOf();
      const excused = result?.status === 'failed' && (result.known || role === 'baseline');
      if (result && result.status !== 'passed' && !excused)
        throw new StageError('dependency', causes(result).join('; '));
      await side.prepare?.();
    },
  };
}
