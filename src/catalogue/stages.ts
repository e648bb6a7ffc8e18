import type { Kind } from '../core/component.js';
import type { Located } from './located.js';
import type { Scope } from './placeholders.js';
import { BENCH_STAGE, SETUP_STAGE, type Stage, type Trial } from './plan.js';
import type { Problems } from './problems.js';
import { listRequirements, type Requirement, settings } from './settings.js';
import { type Library, resolveUses, type Step, toStep } from './steps.js';
import { type Surroundings, wireStep } from './wiring.js';

/** The folder that stages with `workdir: shared` run in. */
export const SHARED_FOLDER = 'work';

type Sections = readonly [key: string, kind: Kind][];
const INPUTS: Sections = [
  ['dataset', 'dataset'],
  ['database', 'database'],
];
const MAIN_LINE: Sections = [...INPUTS, ['workflow', 'workflow'], ['scorers', 'scorer']];
/** The reference stands where the workflow does. */
export const REFERENCE_LINE: Sections = [...INPUTS, ['reference', 'workflow']];

const ONLY_FOR: Record<string, Kind> = { reveal: 'workflow', optional: 'scorer', of: 'scorer', against: 'scorer' };

export interface Pipeline {
  stages: Stage[];
  requirements: Requirement[];
  /** False when a step could not be understood, so that its roles and metrics are unknown. */
  certain: boolean;
}

/** Turns an experiment's dataset, database, workflow and scorers into wired stages. */
export function planStages(
  experiment: Located,
  library: Library,
  needs: { trials: ReadonlyMap<string, Trial[]>; certain: boolean },
  scope: Scope,
  sections = MAIN_LINE,
): Pipeline {
  const { problems } = scope;
  const pipeline: Pipeline = { stages: [], requirements: [], certain: needs.certain };
  const workdir = scope.parse(experiment.at('workdir'), settings.workdir);
  const claim = nameKeeper(problems);

  for (const [key, kind] of sections) {
    const section = experiment.at(key);
    const uses = section.value === undefined ? [] : resolveUses(section, library, scope);
    for (const [index, use] of uses.entries()) {
      const step = use && toStep(use, kind, scope);
      if (step) {
        const around = { earlier: pipeline.stages, needed: needs.trials, certain: pipeline.certain };
        const name = uses.length > 1 ? `${kind}-${index + 1}` : kind;
        const stage = toStage(step, name, kind === 'workflow' ? workdir : undefined, around, scope);
        claim(stage, step, name === 'workflow');
        pipeline.stages.push(stage);
        pipeline.requirements.push(...requirementsOf(step, stage, scope));
      }
      pipeline.certain &&= step?.contract !== undefined;
    }
  }
  if (pipeline.certain && pipeline.stages.every(({ kind }) => kind === 'dataset' || kind === 'database')) {
    problems.add(experiment, 'an experiment needs a "workflow" or "scorers"');
  }
  return pipeline;
}

/** Reports a stage whose name, or one of whose metrics, is taken. `workflow` is kept for the workflow as a whole. */
function nameKeeper(problems: Problems): (stage: Stage, step: Step, isWholeWorkflow: boolean) => void {
  const names = new Set([SHARED_FOLDER, SETUP_STAGE, BENCH_STAGE]);
  const metricOwners = new Map<string, string>();
  return (stage, { keys, where }, isWholeWorkflow) => {
    const folded = stage.name.toLowerCase();
    if (names.has(folded) || (folded === 'workflow' && !isWholeWorkflow)) {
      problems.add(keys.get('as') ?? where, `the step name "${stage.name}" is taken; choose another with "as"`);
    }
    names.add(folded);
    const metrics = declaredMetrics(stage);
    const clash = metrics.find((metric) => metricOwners.has(metric));
    if (clash) {
      problems.add(
        where,
        `the metric "${clash}" is already made by ${metricOwners.get(clash)}; name this step with "as"`,
      );
    }
    for (const metric of metrics) metricOwners.set(metric, stage.name);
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

function toStage(
  step: Step,
  defaultName: string,
  defaultWorkdir: string | undefined,
  around: Surroundings,
  scope: Scope,
): Stage {
  const { kind, component, parameters, origins, contract = {}, keys, where } = step;
  const setting = (key: string): Located => keys.get(key) ?? where.at(key);
  for (const [key, allowedKind] of Object.entries(ONLY_FOR)) {
    if (keys.has(key) && kind !== allowedKind)
      scope.problems.add(setting(key), `"${key}" only applies to a ${allowedKind}`);
  }
  scope.parse(setting('of'), settings.of);
  scope.parse(setting('against'), settings.against);
  const alias = scope.parse(setting('as'), settings.as);
  const sharesFolder = (scope.parse(setting('workdir'), settings.workdir) ?? defaultWorkdir) === 'shared';
  if (sharesFolder && contract.writesTruth?.length) {
    scope.problems.add(
      setting('workdir'),
      'a step that makes truth cannot share its folder, where the workflow would see it',
    );
  }
  return {
    name: alias ?? defaultName,
    kind,
    component,
    parameters,
    origins,
    contract,
    metricPrefix: alias ? `${alias}.` : '',
    sharesFolder,
    env: Object.assign({}, ...step.layers.map((layer) => scope.parse(layer.at('env'), settings.env))),
    ...wireStep(step, around, scope),
  };
}
