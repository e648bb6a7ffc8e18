import { isCostMetric } from '../core/metric.js';
import type { Located } from './located.js';
import type { Scope } from './placeholders.js';
import { BENCH_STAGE, SETUP_STAGE, type Stage, type StageKind, type Trial } from './plan.js';
import type { Problems } from './problems.js';
import { listRequirements, type Requirement, settings } from './settings.js';
import { amend, type Library, resolveUses, type Step, toStep } from './steps.js';
import { type Surroundings, wireStep } from './wiring.js';

/** The folders that steps with `workdir: shared` run in. */
const SHARED_FOLDER = 'work';
const REFERENCE_FOLDER = 'reference-work';

/** The keys of a control that name no step. */
export const CONTROL_KEYS = ['description', 'trips', 'matrix', 'env', 'spoil'];

const ONLY_FOR: Record<string, StageKind[]> = {
  reveal: ['workflow', 'reference'],
  optional: ['scorer'],
  of: ['scorer'],
  against: ['scorer'],
};

export interface Pipeline {
  stages: Stage[];
  requirements: Requirement[];
  /** False when a step could not be understood, so that its roles and metrics are unknown. */
  certain: boolean;
}

/** Turns an experiment's steps into wired stages, with the changes that a control makes to them. */
export function planStages(
  experiment: Located,
  library: Library,
  needs: { trials: ReadonlyMap<string, Trial[]>; certain: boolean },
  scope: Scope,
  control?: Located,
): Pipeline {
  const { problems } = scope;
  const pipeline: Pipeline = { stages: [], requirements: [], certain: needs.certain };
  const workdir = scope.parse(experiment.at('workdir'), settings.workdir);
  const claim = nameKeeper(problems);
  // The reference comes before the workflow, which could otherwise change the input that it is cached under.
  const sections: [Located | undefined, StageKind][] = [
    [experiment.at('dataset'), 'dataset'],
    [experiment.at('database'), 'database'],
    [experiment.at('reference'), 'reference'],
    [experiment.at('workflow'), 'workflow'],
    [control?.at('spoil'), 'workflow'],
    [experiment.at('scorers'), 'scorer'],
  ];

  for (const [section, kind] of sections) {
    const uses = section?.value === undefined ? [] : resolveUses(section, library, scope);
    const stem = section?.key === 'spoil' ? 'spoil' : kind;
    for (const [index, written] of uses.entries()) {
      const alias = written?.keys.get('as');
      const defaultName = uses.length > 1 ? `${stem}-${index + 1}` : stem;
      const name = (alias && scope.parse(alias, settings.as)) ?? defaultName;
      const change = CONTROL_KEYS.includes(name) ? undefined : control?.at(name);
      const use = written && change?.value !== undefined ? amend(written, change, library, scope) : written;
      const step = use && toStep(use, kind, scope);
      if (step) {
        const around = { earlier: pipeline.stages, needed: needs.trials, certain: pipeline.certain };
        const stage = toStage(
          step,
          name,
          kind === 'workflow' || kind === 'reference' ? workdir : undefined,
          around,
          scope,
        );
        claim(stage, step, defaultName === 'workflow');
        pipeline.stages.push(stage);
        pipeline.requirements.push(...requirementsOf(step, stage, scope));
      }
      pipeline.certain &&= step?.contract !== undefined;
    }
  }
  if (!pipeline.certain) return pipeline;
  if (!pipeline.stages.some(({ kind }) => kind === 'workflow' || kind === 'scorer'))
    problems.add(experiment, 'an experiment needs a "workflow" or "scorers"');
  if (control) problems.expectMap(control, 'a control', [...CONTROL_KEYS, ...pipeline.stages.map(({ name }) => name)]);
  return pipeline;
}

/** Reports a stage whose name, or one of whose metrics, is taken. `workflow` is kept for the workflow as a whole. */
function nameKeeper(problems: Problems): (stage: Stage, step: Step, isWholeWorkflow: boolean) => void {
  const names = new Set([SHARED_FOLDER, REFERENCE_FOLDER, SETUP_STAGE, BENCH_STAGE]);
  const earlier: Stage[] = [];
  return (stage, { keys, where }, isWholeWorkflow) => {
    const folded = stage.name.toLowerCase();
    if (names.has(folded) || (folded === 'workflow' && !isWholeWorkflow)) {
      problems.add(keys.get('as') ?? where, `the step name "${stage.name}" is taken; choose another with "as"`);
    }
    names.add(folded);
    for (const other of earlier) {
      const clash = declaredMetrics(other).find((metric) => declares(stage, metric));
      if (clash)
        problems.add(where, `the metric "${clash}" is already made by ${other.name}; name this step with "as"`);
    }
    earlier.push(stage);
  };
}

function requirementsOf({ layers }: Step, { env }: Stage, scope: Scope): Requirement[] {
  return layers.flatMap((layer) =>
    listRequirements(scope.parse(layer.at('requires'), settings.requires), layer.here, env),
  );
}

export function declaredMetrics({ contract: { metrics = {} }, metricPrefix }: Stage): string[] {
  return metrics === 'open' ? [] : Object.keys(metrics).map((name) => metricPrefix + name);
}

export function declares({ contract: { metrics = {} }, metricPrefix }: Stage, metric: string): boolean {
  return (
    metrics !== 'open' && metric.startsWith(metricPrefix) && Object.hasOwn(metrics, metric.slice(metricPrefix.length))
  );
}

function toStage(
  step: Step,
  name: string,
  defaultWorkdir: string | undefined,
  around: Surroundings,
  scope: Scope,
): Stage {
  const { kind, component, parameters, origins, contract = {}, keys, where } = step;
  const setting = (key: string): Located => keys.get(key) ?? where.at(key);
  for (const [key, allowedKinds] of Object.entries(ONLY_FOR)) {
    if (keys.has(key) && !allowedKinds.includes(kind))
      scope.problems.add(setting(key), `"${key}" only applies to a ${allowedKinds[0]}`);
  }
  const sharesFolder = (scope.parse(setting('workdir'), settings.workdir) ?? defaultWorkdir) === 'shared';
  if (sharesFolder && contract.writesTruth?.length) {
    scope.problems.add(
      setting('workdir'),
      'a step that makes truth cannot share its folder, where the workflow would see it',
    );
  }
  const scored = scope.parse(setting('of'), settings.of) ?? 'workflow';
  const line = kind === 'scorer' ? scored : kind === 'workflow' || kind === 'reference' ? kind : undefined;
  return {
    name,
    kind,
    line,
    component,
    parameters,
    origins,
    contract,
    metricPrefix: keys.get('as')?.value !== undefined || kind === 'reference' ? `${name}.` : '',
    sharedFolder: sharesFolder ? (line === 'reference' ? REFERENCE_FOLDER : SHARED_FOLDER) : undefined,
    uncached: contract.uncached ?? (sharesFolder ? 'it works in a shared folder' : undefined),
    env: Object.assign({}, ...step.layers.map((layer) => scope.parse(layer.at('env'), settings.env))),
    ...wireStep(step, line, around, scope),
  };
}

/** A stage whose time or memory is judged must really run. */
export function keepMeasured(stages: Stage[], judged: readonly string[]): void {
  for (const stage of stages)
    if (judged.some((metric) => metric.startsWith(`${stage.name}.`) && isCostMetric(metric, [stage])))
      stage.uncached ??= 'its costs are judged';
}

/** Whether anything but a benchmark has a use for the reference. */
export function readsReference(stages: readonly Stage[], judged: readonly string[]): boolean {
  const names = stages.filter(({ kind }) => kind === 'reference').map(({ name }) => name);
  const wires = stages.filter(({ kind }) => kind === 'scorer').flatMap((scorer) => Object.values(scorer.wires).flat());
  return names.some(
    (name) =>
      wires.some((wire) => !wire.trial && wire.stage === name) ||
      judged.some((metric) => metric.startsWith(`${name}.`)),
  );
}
