// Compares a run with an earlier one.
import type { Plan, Trial } from '../catalogue/plan.js';
import { isRequested } from '../catalogue/select.js';
import { describeSeeds, formatValue } from '../core/gate.js';
import { isCostMetric, type Measurement, type Trait, toleranceAt } from '../core/metric.js';
import { readRun } from '../records/read.js';
import type { BaselineReport, Difference, ExperimentResult, Summary } from '../records/results.js';
import type { RunRecord } from '../records/run-record.js';
import { causes } from '../report/wording.js';
import type { Extras } from '../run/run.js';
import { explainExperiment, explainRun } from './identity.js';

/** Under a relative tolerance, a change of this share of the floor is allowed too: the metric may be all rounding error. */
const SHARE_OF_FLOOR = 1e-3;

export interface Side {
  experiments: Summary['experiments'];
  record: RunRecord;
}

export function compareRuns(folder: string, before: Side, after: Side): BaselineReport {
  const report: BaselineReport = {
    folder,
    comparedMetrics: 0,
    regressions: [],
    explanations: explainRun(before.record, after.record),
    changes: [],
  };
  const [earlier, later] = [before, after].map(({ experiments }) => new Map(Object.entries(experiments)));
  for (const id of new Set([...later.keys(), ...earlier.keys()])) {
    const [old, now] = [earlier.get(id), later.get(id)];
    const obstacle = obstacleTo(old, now);
    if (obstacle) report.regressions.push({ id, message: obstacle });
    if (!old || !now || [old, now].some(({ status }) => status === 'skipped')) continue;
    report.explanations.push(...explainExperiment(id, before, after).map((message) => ({ id, message })));
    if ([old, now].some(({ error, known }) => error && !known)) continue;
    const inputs = changedInputs(old, now);
    if (inputs.length > 0)
      report.regressions.push({
        id,
        message: `its input changed (${inputs.join(', ')}), so its metrics are not comparable`,
      });
    else compareMetrics(id, old, now, report);
  }
  return report;
}

function obstacleTo(old: ExperimentResult | undefined, now: ExperimentResult | undefined): string | undefined {
  if (!now) return 'it is in the baseline, but absent from this run';
  if (!old) return 'it is absent from the baseline';
  if (now.status === 'skipped')
    return old.status === 'skipped' ? undefined : `it ran in the baseline, but is now skipped: ${now.reason}`;
  if (now.status !== 'passed' && now.status !== 'inconclusive' && !now.known) return `it failed: ${causes(now)[0]}`;
  if (old.status === 'skipped') return `it was skipped in the baseline: ${old.reason}`;
  return old.error && !old.known ? `it has no result in the baseline: ${causes(old)[0]}` : undefined;
}

function changedInputs(old: ExperimentResult, now: ExperimentResult): string[] {
  const seedsOf = ({ seed, seeds }: ExperimentResult): string =>
    seeds ? `${seed} to ${seed + seeds.length - 1}` : `${seed}`;
  if (seedsOf(old) !== seedsOf(now)) return [`seed ${seedsOf(old)} is now ${seedsOf(now)}`];
  // By role and content, so that renaming a step changes no input.
  const [before, after] = [old, now].map(({ stages }) =>
    stages
      .filter(({ kind }) => kind === 'dataset' || kind === 'database')
      .flatMap(({ artifacts }) =>
        artifacts.map(({ role, truth, sha256 }) => `${truth ? 'truth' : 'in'}.${role} ${sha256}`),
      ),
  );
  const differing = [
    ...before.filter((input) => !after.includes(input)),
    ...after.filter((input) => !before.includes(input)),
  ];
  return [...new Set(differing.map((input) => input.split(' ')[0]))];
}

function worsening(before: number, after: number, { better }: Trait): number {
  if (better === 'higher' || better === 'lower') return better === 'higher' ? before - after : after - before;
  return better === 'zero' ? Math.abs(after) - Math.abs(before) : Math.abs(after - before);
}

interface Pair {
  metric: string;
  label: string;
  before: Measurement | undefined;
  after: Measurement | undefined;
}

/** Each metric and, with several seeds, the seed that each of its gates judges. */
function pairsOf(old: ExperimentResult, now: ExperimentResult): Pair[] {
  const gated = now.gates.flatMap(({ metric, sense, over, value: after, seeds }) => {
    const earlier =
      over &&
      over !== 'median' &&
      old.gates.find((gate) => gate.metric === metric && gate.sense === sense && gate.over === over);
    return earlier
      ? {
          metric,
          label: metric + describeSeeds({ over, seeds: seeds && { count: seeds.count } }),
          before: earlier.value,
          after,
        }
      : [];
  });
  return [
    ...Object.entries(old.metrics).map(([metric, before]) => ({
      metric,
      label: metric,
      before,
      after: now.metrics[metric],
    })),
    ...gated,
  ];
}

function compareMetrics(id: string, old: ExperimentResult, now: ExperimentResult, report: BaselineReport): void {
  const floors = new Map(now.gates.map(({ metric, floor = 0 }) => [metric, Math.abs(floor)]));
  for (const { metric, label, before, after } of pairsOf(old, now)) {
    const declared = now.traits?.[metric] ?? old.traits?.[metric];
    const isNoisy = isCostMetric(metric, old.stages) || old.stages.length === 0;
    if (typeof before !== 'number' || (isNoisy && !declared)) continue;
    const note = (list: Difference[], message: string): number =>
      list.push({ id, metric, message: `${label} ${message}` });
    report.comparedMetrics++;
    if (typeof after !== 'number') {
      note(
        report.regressions,
        `was ${formatValue(before)}, and can no longer be measured${after ? ` (${after.unavailable})` : ''}`,
      );
      continue;
    }
    const trait = declared ?? {};
    const tolerance = Math.max(
      toleranceAt(before, trait.tolerance),
      typeof trait.tolerance === 'number' ? 0 : SHARE_OF_FLOOR * (floors.get(metric) ?? 0),
    );
    // A move of exactly the tolerance must not fail on the rounding of a subtraction.
    const allowed = tolerance * (1 + 1e-9);
    if (Math.abs(after - before) <= allowed) continue;
    const move = `went from ${formatValue(before, after)} to ${formatValue(after, before)}`;
    const isJudged = trait.tolerance !== undefined || (trait.better ?? 'neither') !== 'neither';
    if (!isJudged)
      note(report.changes, `${move}${trait.better ? '' : '; to judge it, say under "metrics" which way is better'}`);
    else if (worsening(before, after, trait) > allowed)
      note(report.regressions, `${move}, beyond its tolerance of ${formatValue(tolerance)}`);
    else note(report.changes, `${move}, which is no worse`);
  }
}

/**
 * Reads the baseline now, so that a wrong one is refused before anything runs. What the command line or another shard
 * took out of this run is not missed; what has left the catalogue is, unless the selection would not have picked it.
 */
export function reviewerOf(folder: string, plan: Plan, running: readonly Trial[]): Extras['review'] {
  const { summary, record } = readRun(folder);
  const [planned, here] = [plan.trials, running].map((trials) => new Set(trials.map(({ id }) => id)));
  const isExpected = (id: string): boolean =>
    planned.has(id)
      ? here.has(id)
      : isRequested(plan.request, { id, experiment: id, labels: [], ...(record.experiments[id] as object) });
  const experiments = Object.fromEntries(Object.entries(summary.experiments).filter(([id]) => isExpected(id)));
  return (results, now) => compareRuns(folder, { experiments, record }, { experiments: results, record: now });
}
