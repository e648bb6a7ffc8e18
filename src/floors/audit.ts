// Shows that each gate can fail.
import { join } from 'node:path';
import type { Plan, Trial } from '../catalogue/plan.js';
import { isRequested } from '../catalogue/select.js';
import { describeCheck, gateName } from '../core/gate.js';
import { groupBy } from '../core/group.js';
import { isCostMetric } from '../core/metric.js';
import { isBenchMetric } from '../records/comparison.js';
import type { AuditFinding, AuditReport } from '../records/floors.js';
import type { ExperimentResult, Summary } from '../records/results.js';
import { type RunOptions, runPlan } from '../run/run.js';
import { type Control, controlsOf, underControl } from './controls.js';
import { describeBreak, withEvidence } from './evidence.js';

interface Subject {
  trial: Trial;
  controls: { control: Control; trial: Trial }[];
  /** A benchmark, or the fit of its profile. */
  isGatedElsewhere: boolean;
}

export function audit(plan: Plan, options: RunOptions): Promise<AuditReport & { folder: string }> {
  const gatedFits = new Set(
    plan.trials.filter(({ sweep, bounds }) => sweep && bounds.length > 0).map(({ experiment }) => experiment),
  );
  const subjects = plan.trials.map((trial): Subject => {
    const isAudited = !trial.sweep && isRequested(plan.request, trial);
    const untimed = {
      ...trial,
      bench: undefined,
      bounds: trial.sweep ? [] : trial.bounds.filter(({ metric }) => !isBenchMetric(metric)),
    };
    const controls = (isAudited ? controlsOf(trial) : []).filter(
      (control) => !control.scorer || untimed.bounds.some(control.aimsAt),
    );
    return {
      trial: untimed,
      controls: controls.map((control) => ({ control, trial: controlTrial(plan, untimed, control) })),
      isGatedElsewhere: Boolean(trial.bench) || gatedFits.has(trial.experiment),
    };
  });
  const trials = subjects.flatMap(({ trial, controls }) => [trial, ...controls.map((each) => each.trial)]);

  return withEvidence(plan, options.out, 'audit.json', async (folder) => {
    const out = join(folder, 'trials');
    const { summary } = await runPlan({ ...plan, trials }, { ...options, out }, { isEvidence: true });
    options.signal?.throwIfAborted();
    const findings = subjects
      .filter(({ trial }) => !trial.sweep && isRequested(plan.request, trial))
      .flatMap((subject) => examine(subject, summary, out));
    if (findings.every(({ outcome }) => outcome === 'skipped'))
      findings.push({ outcome: 'failed', message: 'nothing could be audited' });
    return { status: findings.some(({ outcome }) => outcome === 'failed') ? 'failed' : 'passed', findings };
  });
}

function controlTrial(plan: Plan, trial: Trial, control: Control): Trial {
  const spoiled = (plain: Trial): Trial => underControl(plan, trial.id, plain, control);
  return { ...spoiled(trial), bounds: trial.bounds.filter(control.aimsAt), repeats: trial.repeats?.map(spoiled) };
}

function examine(
  { trial, controls, isGatedElsewhere }: Subject,
  { experiments }: Summary,
  runFolder: string,
): AuditFinding[] {
  const { id, declaredAt, stages, expectation } = trial;
  const plain = experiments[id];
  const about = (outcome: AuditFinding['outcome'], message: string): AuditFinding => ({
    id,
    outcome,
    message,
    declaredAt,
  });
  const mayBringFloors = plain.status === 'skipped' && stages.some(({ contract }) => contract.metrics === 'open');
  if (plain.error) return [about(plain.known ? 'known' : 'failed', describeBreak(plain, runFolder))];
  if (trial.bounds.length + plain.gates.length === 0 && !isGatedElsewhere && !mayBringFloors)
    return [about('failed', 'it has no gate, so it passes whatever it measures')];
  if (plain.status === 'skipped') return [about('skipped', plain.reason ?? '')];

  const findings: AuditFinding[] = [];
  const working = controls.filter(({ control, trial: spoiled }) => {
    const result = experiments[spoiled.id];
    const ungated = control.trips?.find((metric) => !plain.gates.some((gate) => gate.metric === metric));
    if (ungated) findings.push(about('failed', `the control ${control.name} is to trip ${ungated}, which has no gate`));
    if (!result.error && result.status !== 'skipped') return true;
    findings.push(
      about('failed', `the control ${control.name} gave no metrics to judge: ${describeBreak(result, runFolder)}`),
    );
    return false;
  });
  for (const [name, sides] of groupBy(plain.gates, gateName)) {
    const [{ metric }] = sides;
    const place = trial.bounds.some((bound) => bound.declaredAt === sides[0].declaredAt)
      ? sides[0].declaredAt
      : declaredAt;
    const onGate = (outcome: AuditFinding['outcome'], message: string, control?: string): number =>
      findings.push({ id, metric, control, outcome, message, declaredAt: place });
    const failing = sides.find(({ passed }) => !passed);
    if (!controls.some(({ control }) => sides.some(control.aimsAt)) && isCostMetric(metric, stages)) {
      onGate('cost', `${name} is a cost, and needs no control`);
    } else if (failing) {
      onGate(
        expectation?.fail?.includes(metric) ? 'known' : 'failed',
        `it fails with nothing spoiled: ${describeCheck(failing)}`,
      );
    } else if (!controls.some(({ control }) => sides.some(control.aimsAt))) {
      onGate('uncovered', `no control covers ${name}`);
    } else {
      for (const { control, trial: spoiled } of working.filter((each) => sides.some(each.control.aimsAt))) {
        const { outcome, message } = judgeControl(control, name, experiments[spoiled.id]);
        onGate(outcome, message, control.name);
      }
    }
  }
  return findings.length > 0 ? findings : [about('cost', 'it is gated on time alone, which needs no control')];
}

function judgeControl(
  control: Control,
  name: string,
  { gates }: ExperimentResult,
): Pick<AuditFinding, 'outcome' | 'message'> {
  const sides = gates.filter((gate) => gateName(gate) === name && control.aimsAt(gate));
  const failing = sides.filter(({ passed }) => !passed);
  const tripped = failing.find(({ value }) => typeof value === 'number');
  if (tripped) return { outcome: 'tripped', message: `${control.name} trips ${describeCheck(tripped)}` };
  // Without a value any floor would fail, even one that no result could.
  if (failing[0]?.value)
    return {
      outcome: 'uncovered',
      message: `the control ${control.name} only makes ${name} unavailable, which does not test its floor`,
    };
  if (failing[0]) return { outcome: 'failed', message: `the control ${control.name} gave no ${name} to judge` };
  const advice =
    control.scorer || control.trips ? '' : '; if it should not, list the gates that it should under "trips"';
  return {
    outcome: 'failed',
    message: `the control ${control.name} does not trip ${sides[0] ? describeCheck(sides[0]) : name}${advice}`,
  };
}
