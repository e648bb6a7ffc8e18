// One cell of one experiment, as a trial.
import { suggest } from '../core/suggest.js';
import { fileAndLine, planGates } from './gates.js';
import type { Located } from './located.js';
import { type Cell, valueLabel } from './matrix.js';
import { Scope } from './placeholders.js';
import { AGAINST_REFERENCE, type OwnControl, seedFolder, type Trial, unjudged, type Variation } from './plan.js';
import type { Problems } from './problems.js';
import { listRequirements, settings } from './settings.js';
import { declaredMetrics, keepMeasured, planStages, readsReference } from './stages.js';
import type { Library } from './steps.js';
import { cellSize, planBench } from './timing.js';

const DEFAULT_SEED = 1;

export interface PlannerOptions {
  library: Library;
  problems: Problems;
  checkout: string;
  build: string;
  /** For experiments that have none of their own. */
  timeoutSeconds?: number;
  /** Replaces the seed of every experiment. */
  seed?: number;
  memoryBytes?: number;
}

export interface Outline {
  id: string;
  experiment: string;
  where: Located;
  cell: Cell;
  /** Those that apply to this cell. */
  overrides: Located[];
}

export interface Needs {
  ids: string[];
  /** Those that hold the artifacts: by trial id, and by experiment id for a whole matrix. */
  trials: Map<string, Trial[]>;
  certain: boolean;
}

export type NeedsPlanner = (where: Located, scope: Scope) => Needs;

/** Plans the trial with a repeat for each of its seeds, and checks that each of its controls can be planned too. */
export function planTrial(outline: Outline, options: PlannerOptions, planNeeds: NeedsPlanner): Trial {
  const { problems } = options;
  const { id, where } = outline;
  const { trial, seedCount } = planOnce(outline, options, planNeeds);
  const { seed, bounds } = trial;
  for (const [name, control] of declaredControls(outline, problems)) {
    const isOff = control.value === false;
    if (!isOff && !problems.expectMap(control, 'a control')) continue;
    const trips = isOff ? undefined : control.at('trips');
    const own: OwnControl = {
      name,
      isOff,
      trips: trips?.value === undefined ? undefined : problems.parse(trips, settings.names),
    };
    problems.parse(control, settings.as, name);
    if (!isOff) planOnce(outline, options, planNeeds, { seed, control: name });
    const ofScorers = trial.stages.flatMap(({ contract }) => Object.keys(contract.controls ?? {}));
    if (isOff && !ofScorers.includes(name))
      problems.add(control, `no scorer has the control "${name}"${suggest(name, ofScorers)}`);
    const declared = trial.stages.flatMap(declaredMetrics);
    for (const metric of trial.stages.some(({ contract }) => contract.metrics === 'open') ? [] : (own.trips ?? [])) {
      if (!declared.includes(metric) && !bounds.some((bound) => bound.metric === metric))
        problems.add(trips, `no stage makes the metric "${metric}"${suggest(metric, declared)}`);
    }
    trial.controls.push(own);
  }
  if (!seedCount) return trial;
  if (trial.bench || Object.hasOwn(where.value as object, 'profile'))
    problems.add(
      where.at('seeds'),
      '"seeds" does not go with "bench" or "profile"; time one seed in an experiment of its own',
    );
  const repeats = Array.from({ length: seedCount }, (_, index) => ({
    ...planVariant(outline, options, planNeeds, { seed: seed + index }),
    id: `${id}/${seedFolder(seed + index)}`,
  }));
  return { ...trial, repeats };
}

export function planVariant(
  outline: Outline,
  options: PlannerOptions,
  planNeeds: NeedsPlanner,
  variation: Variation,
): Trial {
  return unjudged(planOnce(outline, options, planNeeds, variation).trial);
}

function declaredControls({ where, overrides }: Outline, problems: Problems): Map<string, Located> {
  return new Map(
    [where, ...overrides]
      .flatMap((layer) => problems.entries(layer.at('controls')))
      .map((control) => [control.key, control]),
  );
}

function planOnce(
  outline: Outline,
  options: PlannerOptions,
  planNeeds: NeedsPlanner,
  variation?: Variation,
): { trial: Trial; seedCount?: number } {
  const { library, problems, checkout, build } = options;
  const { id, experiment, where, overrides } = outline;
  const control =
    variation?.control === undefined ? undefined : declaredControls(outline, problems).get(variation.control);
  const changed = control?.at('matrix');
  const changes =
    changed?.value !== undefined && problems.expectMap(changed, '"matrix"', [...outline.cell.keys()])
      ? changed.children()
      : [];
  const cell: Cell = new Map([...outline.cell, ...changes.map((change) => [change.key, change] as const)]);

  const outer = new Scope(problems, new Map(Object.entries({ checkout, ...(!cell.has('build') && { build }) })), cell);
  const ownSeed = outer.parse(where.at('seed'), settings.seed);
  const axisSeed = cell.has('seed') ? outer.parse(cell.get('seed') as Located, settings.seed) : undefined;
  const seed = variation?.seed ?? axisSeed ?? options.seed ?? ownSeed ?? DEFAULT_SEED;
  const threads = outer.parse(cell.get('threads') ?? where.at('threads'), settings.threads);
  const scope = outer.with({ seed, threads: threads ?? 1 });
  const seedCount = scope.parse(where.at('seeds'), settings.seeds);
  const ownMemoryBytes = scope.parse(where.at('memory'), settings.memory);
  const needs = planNeeds(where.at('needs'), scope);
  const pipeline = planStages(where, library, needs, scope, control);
  const { stages } = pipeline;
  const bench = planBench(where, !pipeline.certain || stages.some(({ kind }) => kind === 'workflow'), scope);
  const isProfiled = Object.hasOwn(where.value as object, 'profile');
  const judging = planGates([where, ...overrides], pipeline, scope, seedCount);
  const judged = [...judging.bounds.map(({ metric }) => metric), ...Object.keys(judging.traits)];
  keepMeasured(stages, isProfiled ? stages.map(({ name }) => `${name}.wall_s`) : judged);
  const isOnlyTimed = bench?.against === AGAINST_REFERENCE && !readsReference(stages, judged);

  const trial: Trial = {
    id,
    experiment,
    description: problems.parse(where.at('description'), settings.description),
    declaredAt: fileAndLine(where),
    labels: scope.parse(where.at('labels'), settings.names) ?? [],
    matrix: Object.fromEntries([...cell].map(([key, { value }]) => [key, value])),
    when: Object.fromEntries([...outline.cell].map(([key, choice]) => [key, valueLabel(choice)])),
    seed,
    threads,
    exclusive: scope.parse(where.at('exclusive'), settings.flag) || Boolean(bench) || isProfiled,
    memoryBytes: options.memoryBytes ?? ownMemoryBytes,
    bench,
    reference: bench && stages.filter(({ kind }) => kind === 'reference'),
    size: cellSize(where, scope),
    timeoutSeconds: scope.parse(where.at('timeout'), settings.timeout) ?? options.timeoutSeconds,
    env: {
      ...scope.parse(where.at('env'), settings.env),
      ...(control && scope.parse(control.at('env'), settings.env)),
    },
    requirements: [
      ...listRequirements(scope.parse(where.at('requires'), settings.requires), where.here),
      ...pipeline.requirements,
    ],
    needs: needs.ids,
    stages: isOnlyTimed ? stages.filter(({ kind }) => kind !== 'reference') : stages,
    controls: [],
    ...judging,
  };
  return { trial, seedCount };
}
