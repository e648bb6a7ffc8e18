import type { Kind } from '../core/component.js';
import type { Located } from './located.js';
import type { Scope } from './placeholders.js';
import { BENCH_STAGE, SETUP_STAGE, type Stage, type Trial } from './plan.js';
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
  const stageNames = new Set<string>();
  const metricOwners = new Map<string, string>();

  for (const [key, kind] of sections) {
    const section = experiment.at(key);
    const uses = section.value === undefined ? [] : resolveUses(section, library, scope);
    for (const [index, use] of uses.entries()) {
      const step = use && toStep(use, kind, scope);
      if (step) {
        const around = { earlier: pipeline.stages, needed: needs.trials, certain: pipeline.certain };
        const stage = toStage(
          step,
          uses.length > 1 ? `${kind}-${index + 1}` : kind,
          kind === 'workflow' ? workdir : undefined,
          around,
          scope,
        );
        const reserved =
          [SHARED_FOLDER, SETUP_STAGE, BENCH_STAGE].includes(stage.name) ||
          (stage.name === 'workflow' && (kind !== 'workflow' || uses.length > 1));
        if (reserved || stageNames.has(stage.name.toLowerCase())) {
          problems.add(
            step.keys.get('as') ?? step.where,
            `the step name "${stage.name}" is taken; choose another with "as"`,
          );
        }
        stageNames.add(stage.name.toLowerCase());
        const [clash] = declaredMetrics(stage).filter((metric) => metricOwners.has(metric));
        if (clash)
          problems.add(
            step.where,
            `the metric "${clash}" is already made by ${metricOwners.get(clash)}; name this step with "as"`,
          );
        for (const metric of declaredMetrics(stage)) metricOwners.set(metric, stage.name);
        for (const requires of step.layers.map((layer) => layer.at('requires'))) {
          pipeline.requirements.push(
            ...listRequirements(scope.parse(requires, settings.requires), requires.here, stage.env),
          );
        }
        pipeline.stages.push(stage);
      }
      pipeline.certain &&= step?.contract !== undefined;
    }
  }
  if (pipeline.certain && pipeline.stages.every(({ kind }) => kind === 'dataset' || kind === 'database')) {
    problems.add(experiment, 'an experiment needs a "workflow" or "scorers"');
  }
  return pipeline;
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
