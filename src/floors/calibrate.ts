// Runs the seeds and the controls from which floors are proposed, and the held-out seeds that confirm them.
import { join } from 'node:path';
import { type Plan, seedFolder, type Trial, unjudged } from '../catalogue/plan.js';
import { isRequested } from '../catalogue/select.js';
import { InputError } from '../core/errors.js';
import type { Calibration, CalibrationReport, Proposal } from '../records/floors.js';
import type { ExperimentResult } from '../records/results.js';
import { type RunOptions, runPlan } from '../run/run.js';
import { type Control, controlsOf, underControl } from './controls.js';
import { describeBreak, withEvidence } from './evidence.js';
import { chooseTargets, confirm, gatedTargets, isLeftAlone, propose, type Samples } from './proposals.js';

/** A control is far from its floor or is no use, so a few seeds place it well enough. */
const CONTROL_SEEDS = 3;

export interface CalibrateOptions extends RunOptions {
  seeds: number;
  /** Default: half of `seeds`. */
  heldOut?: number;
  /** Default: the gated ones or, without a gate, all. */
  metrics?: readonly string[];
}

/** A seed or a control gave no metrics, so nothing can be said of the experiment. */
class Broken extends Error {}

export function calibrate(plan: Plan, options: CalibrateOptions): Promise<CalibrationReport & { folder: string }> {
  const trials = plan.trials.filter((trial) => !trial.sweep && isRequested(plan.request, trial));
  const unfit = options.metrics?.find((metric) => trials.some((trial) => isLeftAlone(metric, trial)));
  if (unfit) throw new InputError(`${unfit} is a cost or a known failure, whose floor seeds cannot set`);
  return withEvidence(plan, options.out, 'calibration.json', async (folder) => {
    const experiments: Calibration[] = [];
    for (const trial of trials) experiments.push(await calibrateTrial(plan, trial, join(folder, trial.id), options));
    const isWanted = ({ current, metric }: Proposal): boolean =>
      current !== undefined || Boolean(options.metrics?.includes(metric));
    const isSound = ({ proposals }: Calibration): boolean =>
      proposals.some(({ heldOut }) => heldOut?.confirmed) &&
      proposals.filter(isWanted).every(({ heldOut }) => heldOut?.confirmed);
    return { status: experiments.length > 0 && experiments.every(isSound) ? 'passed' : 'failed', experiments };
  });
}

async function calibrateTrial(
  plan: Plan,
  trial: Trial,
  folder: string,
  options: CalibrateOptions,
): Promise<Calibration> {
  const { metrics: asked = [] } = options;
  // The seeds that gated runs use come first, so those runs pass.
  const seedCount = Math.max(options.seeds, trial.repeats?.length ?? 1);
  const { heldOut: heldOutCount = Math.ceil(seedCount / 2) } = options;
  const leftAlone = [...new Set(trial.bounds.map(({ metric }) => metric))].filter((metric) =>
    isLeftAlone(metric, trial),
  );
  const calibration = { id: trial.id, firstSeed: trial.seed, seeds: seedCount, leftAlone };
  let nextSeed = trial.seed;
  const runSeeds = (name: string, count: number, controls: Control[] = []): Promise<Samples> =>
    sample(
      plan,
      trial,
      Array.from({ length: count }, () => nextSeed++),
      controls,
      { ...options, out: join(folder, name) },
    );

  const wanted = asked.length > 0 ? asked : gatedTargets(trial).map(({ metric }) => metric);
  const isOfUse = ({ aimsAt }: Control): boolean =>
    wanted.length === 0 ||
    wanted.some((metric) => aimsAt({ metric, sense: 'min' }) || aimsAt({ metric, sense: 'max' }));
  try {
    const samples = await runSeeds('seeds', seedCount, controlsOf(trial).filter(isOfUse));
    const targets = chooseTargets(samples, asked);
    if (targets.length === 0) throw new Broken('it has no metric but costs and known failures');
    let proposals = targets.map((target) => propose(target, targets, samples));
    if (proposals.every(({ floor }) => floor === undefined)) return { ...calibration, proposals };

    const heldOut = await runSeeds('held-out', heldOutCount);
    proposals = proposals.map((proposal) => confirm(proposal, trial, heldOut.seeds));
    const missed = new Set(
      proposals.filter((proposal) => proposal.heldOut?.confirmed === false).map(({ metric }) => metric),
    );
    if (missed.size > 0) {
      // Of several floors, one is often missed by chance. It gets one more try, with those seeds counted in.
      const widened = { ...samples, seeds: [...samples.seeds, ...heldOut.seeds] };
      const fresh = await runSeeds('held-out-again', heldOutCount);
      proposals = proposals.map((proposal, index) =>
        missed.has(proposal.metric)
          ? {
              ...confirm(propose(targets[index], targets, widened), trial, fresh.seeds),
              earlierMisses: proposal.heldOut?.misses,
            }
          : confirm(proposal, trial, [...heldOut.seeds, ...fresh.seeds]),
      );
    }
    const alarms = proposals.flatMap(({ falseAlarms }) => falseAlarms ?? []);
    const rate = 1 - alarms.reduce((quiet, each) => quiet * (1 - each.rate), 1);
    return { ...calibration, proposals, falseAlarms: { rate, isBound: alarms.some(({ isBound }) => isBound) } };
  } catch (error) {
    if (!(error instanceof Broken)) throw error;
    return { ...calibration, problem: error.message, proposals: [] };
  }
}

/** What the trial needs, directly or not, in running order. Those keep their own seeds. */
function neededBy(trial: Trial, plan: Plan): Trial[] {
  const ids = new Set(trial.needs);
  for (const { id, needs } of plan.trials.toReversed()) if (ids.has(id)) for (const needed of needs) ids.add(needed);
  return plan.trials
    .filter(({ id }) => ids.has(id))
    .map((needed) => ({ ...unjudged(needed), repeats: needed.repeats }));
}

async function sample(
  plan: Plan,
  trial: Trial,
  seeds: number[],
  controls: Control[],
  options: RunOptions,
): Promise<Samples> {
  const cases = seeds.map((seed, index) => {
    const plain = { ...plan.variant(trial.id, { seed }), id: `${trial.id}@${seedFolder(seed)}` };
    return {
      plain,
      spoiled: index < CONTROL_SEEDS ? controls.map((control) => underControl(plan, trial.id, plain, control)) : [],
    };
  });
  const trials = [...neededBy(trial, plan), ...cases.flatMap(({ plain, spoiled }) => [plain, ...spoiled])];
  const { folder, summary } = await runPlan({ ...plan, trials }, options, { dropsBulk: true, isEvidence: true });
  options.signal?.throwIfAborted();
  const resultOf = ({ id, seed }: Trial, what: string): ExperimentResult => {
    const result = summary.experiments[id];
    if (result.status === 'skipped') throw new Broken(`it was skipped: ${result.reason}`);
    if (result.error) throw new Broken(`${what}seed ${seed} broke: ${describeBreak(result, folder)}`);
    return result;
  };
  return {
    trial,
    seeds: cases.map(({ plain }) => resultOf(plain, '')),
    controls: controls.map((control, place) => ({
      control,
      results: cases
        .slice(0, CONTROL_SEEDS)
        .map(({ spoiled }) => resultOf(spoiled[place], `the control ${control.name} on `)),
    })),
  };
}
