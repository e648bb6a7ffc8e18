// `truthgate bench`: two commands or two experiments, each at the working tree or at a ref.
import { existsSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Plan, Trial } from '../catalogue/plan.js';
import { InputError, StageError } from '../core/errors.js';
import { quoteCommand } from '../execute/programs.js';
import { findCheckout } from '../git/checkout.js';
import { sourceWarnings } from '../git/revision.js';
import { toJson, writeAtomically } from '../io/files.js';
import { type Comparison, isBenchMetric, type Protocol } from '../records/comparison.js';
import type { ExperimentResult } from '../records/results.js';
import type { Setting } from '../records/run-record.js';
import { causes } from '../report/wording.js';
import { describeSetting } from '../run/provenance.js';
import { runPlan } from '../run/run.js';
import { claimRunFolder } from '../run/run-folder.js';
import { compare, type Side } from './compare.js';
import { type Bench, calibrateLaunch, inShell, type LaunchCost } from './launch.js';
import type { Role } from './pairs.js';
import { type Buildable, buildOf, Revisions, requireCheckoutUse } from './revisions.js';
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

/** Runs the comparison, and leaves its evidence in `bench.json`, even when interrupted. */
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
  const folder = claimRunFolder(out, setting, 'bench.json');
  const record = join(folder, 'bench.json');
  const bench = { folder, env: { ...process.env }, signal };
  const revisions = new Revisions(home, folder, bench);

  const side = (role: Role, launch: LaunchCost): Side => {
    const { name, ref } = targets[role];
    const sideIn = (tree: string): Buildable => {
      const own = plan
        ? experimentSide(role, plan, name, tree, bench, launch)
        : commandIn(role, name, tree, home, bench, launch);
      return build ? { ...own, build: inShell(withCheckout(build, tree)) } : own;
    };
    return (targets.baseline.ref ?? targets.candidate.ref) ? revisions.side(role, ref, sideIn) : sideIn(home);
  };

  try {
    const launch = await calibrateLaunch(bench);
    const sides = { baseline: side('baseline', launch), candidate: side('candidate', launch) };
    const comparison = await compare(sides, protocol, { signal, launchPeakMib: launch.peakMib, onPair });
    const evidence = { ...setting, ...comparison, folder, warnings: sourceWarnings(home, setting) };
    writeAtomically(record, toJson(evidence), { durable: true });
    return evidence;
  } catch (error) {
    // Nothing was measured, so the folder is free for the corrected command.
    rmSync(record);
    throw error;
  } finally {
    revisions.remove();
  }
}

function withCheckout(command: string, tree: string): string {
  return command.replaceAll('{checkout}', () => quoteCommand([tree]));
}

/** In a work tree, a command runs in the counterpart of the current folder, and must name something there. */
function commandIn(role: Role, command: string, tree: string, home: string, bench: Bench, launch: LaunchCost): Side {
  const cwd = join(tree, relative(home, process.cwd()));
  const side = commandSide(role, withCheckout(command, tree), cwd, bench, launch);
  if (tree === home) return side;
  const prepare = async (): Promise<void> => {
    const words = command.match(/[\w./+-]+/g) ?? [];
    if (command.includes('{checkout}') || words.some((word) => !word.startsWith('/') && existsSync(join(cwd, word))))
      return;
    throw new InputError(
      'it names nothing in its work tree, so both revisions would run the same code; use {checkout} or a relative path',
    );
  };
  return { ...side, prepare };
}

/** An experiment is timed only once it has run whole. A candidate must also pass its gates: fast and wrong is no pass. */
function experimentSide(role: Role, plan: Plan, id: string, tree: string, bench: Bench, launch: LaunchCost): Buildable {
  const { trial, needed } = plan.trialAt(id, tree);
  if (trial.repeats) throw new InputError(`${id} has several seeds; time one seed in an experiment of its own`);
  if (tree !== plan.checkout) requireCheckoutUse(trial, tree);
  const { env, signal } = bench;
  const finished = new Map<string, ExperimentResult>();
  const batch = { runFolder: join(bench.folder, role), env, signal, finished, onStage() {} };
  const untimed = (each: Trial): Trial => ({
    ...each,
    bench: undefined,
    bounds: each.bounds.filter(({ metric }) => !isBenchMetric(metric)),
  });
  const prepare = async (): Promise<void> => {
    const { summary } = await runPlan(
      { ...plan, trials: [...needed, trial].map(untimed) },
      { out: batch.runFolder, signal },
    );
    for (const [name, result] of Object.entries(summary.experiments)) finished.set(name, result);
    const result = summary.experiments[id];
    const excused = result.status === 'failed' && (result.known || role === 'baseline');
    if (result.status !== 'passed' && !excused) throw new StageError('dependency', causes(result).join('; '));
  };
  return { ...workflowSide(role, trial, batch, launch), ...buildOf(trial, env), prepare };
}
