import { suggest } from '../core/suggest.js';
import { fileAndLine, planGates } from './gates.js';
import type { Located } from './located.js';
import { type Cell, cellId, Matrix } from './matrix.js';
import { Scope } from './placeholders.js';
import type { Trial } from './plan.js';
import type { Problems } from './problems.js';
import { listRequirements, settings } from './settings.js';
import { planStages, REFERENCE_LINE } from './stages.js';
import type { Library } from './steps.js';
import { cellSize, planBench, planFit } from './timing.js';

const EXPERIMENT_KEYS = `id description labels matrix exclude seed threads exclusive timeout env requires needs workdir
  dataset database workflow scorers gates overrides expect memory reference bench profile`.split(/\s+/);
const DEFAULT_SEED = 1;

export interface PlannerOptions {
  library: Library;
  problems: Problems;
  checkout: string;
  /** Replaces the seed of every experiment. */
  seed?: number;
  memoryBytes?: number;
}

/** A cell that is named but not yet planned. */
interface Draft {
  id: string;
  experiment: string;
  where: Located;
  cell: Cell;
  overrides: Located[];
  state: 'waiting' | 'planning' | Trial;
  /** For the trial that fits a profile. */
  fits?: Draft[];
}

/** Turns experiments into trials. All are named first, so that one can need another in any file. */
export class Planner {
  readonly #options: PlannerOptions;
  readonly #drafts: Draft[] = [];
  readonly #byId = new Map<string, Draft[]>();
  readonly #claimed = new Map<string, Located>();

  constructor(options: PlannerOptions) {
    this.#options = options;
  }

  add(where: Located): void {
    const { problems } = this.#options;
    if (!problems.expectMap(where, 'an experiment', EXPERIMENT_KEYS)) return;
    const idPlace = where.at('id');
    const id =
      idPlace.value === undefined
        ? problems.add(where, 'this experiment has no "id"')
        : problems.parse(idPlace, settings.id);
    const matrix = new Matrix(where, problems);
    const overrides = problems
      .items(where.at('overrides'))
      .filter((override) => problems.expectMap(override, 'an override', ['when', 'gates', 'expect']))
      .map((override) => ({ override, applies: matrix.matcher(override.at('when')) }));
    const experiment = id ?? String(idPlace.value);
    const drafts = matrix.cells.map((cell): Draft => {
      const applying = overrides.filter(({ applies }) => applies(cell)).map(({ override }) => override);
      return { id: cellId(experiment, cell), experiment, where, cell, overrides: applying, state: 'waiting' };
    });
    if (Object.hasOwn(where.value as object, 'profile') && drafts.length > 0) {
      drafts.push({
        id: `${experiment}--fit`,
        experiment,
        where,
        cell: new Map(),
        overrides: [],
        state: 'waiting',
        fits: [...drafts],
      });
    }
    for (const draft of drafts) this.#drafts.push(draft);
    if (id === undefined || !this.#claim(id, idPlace, drafts)) return;
    for (const draft of drafts.filter((named) => named.id !== id)) {
      problems.parse(where.at('matrix'), settings.id, draft.id);
      this.#claim(draft.id, where.at('matrix'), [draft]);
    }
  }

  trials(): Trial[] {
    return this.#drafts.flatMap((draft) => this.#plan(draft) ?? []);
  }

  /** Ids that differ only in letter case would share a folder on macOS and Windows. */
  #claim(id: string, where: Located, drafts: Draft[]): boolean {
    const earlier = this.#claimed.get(id.toLowerCase());
    if (earlier) {
      const aside = this.#byId.has(id) ? '' : ' (letter case does not count)';
      return (
        this.#options.problems.add(where, `duplicate id "${id}"${aside}, first used at ${fileAndLine(earlier)}`) ??
        false
      );
    }
    this.#claimed.set(id.toLowerCase(), where);
    this.#byId.set(id, drafts);
    return true;
  }

  #plan(draft: Draft): Trial | undefined {
    const { library, problems, checkout } = this.#options;
    const { id, experiment, where, cell } = draft;
    if (draft.state === 'planning')
      return problems.add(where.at('needs'), `"${experiment}" needs itself, directly or through others`);
    if (draft.state !== 'waiting') return draft.state;
    draft.state = 'planning';

    const outer = new Scope(problems, new Map([['checkout', checkout]]), cell);
    if (draft.fits) {
      draft.state = planFit(
        id,
        where,
        draft.fits.flatMap((each) => this.#plan(each) ?? []),
        outer,
      );
      return draft.state;
    }
    const ownSeed = outer.parse(where.at('seed'), settings.seed);
    const axisSeed = cell.has('seed') ? outer.parse(cell.get('seed') as Located, settings.seed) : undefined;
    const seed = axisSeed ?? this.#options.seed ?? ownSeed ?? DEFAULT_SEED;
    const threads = outer.parse(cell.get('threads') ?? where.at('threads'), settings.threads);
    const scope = outer.with({ seed, threads: threads ?? 1 });
    const ownMemoryBytes = scope.parse(where.at('memory'), settings.memory);
    const needs = this.#planNeeds(where.at('needs'), scope);
    const pipeline = planStages(where, library, needs, scope);
    const reference =
      where.at('reference').value === undefined ? undefined : planStages(where, library, needs, scope, REFERENCE_LINE);
    const bench = planBench(where, !pipeline.certain || pipeline.stages.some(({ kind }) => kind === 'workflow'), scope);
    const timed = Boolean(bench) || Object.hasOwn(where.value as object, 'profile');

    draft.state = {
      id,
      experiment,
      description: problems.parse(where.at('description'), settings.description.optional()),
      declaredAt: fileAndLine(where),
      labels: scope.parse(where.at('labels'), settings.names) ?? [],
      matrix: Object.fromEntries([...cell].map(([key, { value }]) => [key, value])),
      seed,
      threads,
      exclusive: scope.parse(where.at('exclusive'), settings.flag) || timed,
      memoryBytes: this.#options.memoryBytes ?? ownMemoryBytes,
      bench,
      reference: reference?.stages.filter(({ kind }) => kind === 'workflow'),
      size: cellSize(where, scope),
      timeoutSeconds: scope.parse(where.at('timeout'), settings.timeout),
      env: scope.parse(where.at('env'), settings.env) ?? {},
      requirements: [
        ...listRequirements(scope.parse(where.at('requires'), settings.requires), where.here),
        ...pipeline.requirements,
        ...(reference?.requirements ?? []),
      ],
      needs: [...new Set([...needs.trials.values()].flat().map((trial) => trial.id))],
      stages: pipeline.stages,
      ...planGates([where, ...draft.overrides], pipeline, scope),
    };
    return draft.state;
  }

  #planNeeds(where: Located, scope: Scope): { trials: Map<string, Trial[]>; certain: boolean } {
    const { problems } = this.#options;
    const reportsBefore = problems.reports;
    const trials = new Map<string, Trial[]>();
    for (const id of scope.parse(where, settings.names) ?? []) {
      const drafts =
        this.#byId.get(id) ?? problems.add(where, `no experiment has the id "${id}"${suggest(id, this.#byId.keys())}`);
      const planned = (drafts ?? []).flatMap((draft) => this.#plan(draft) ?? []);
      trials.set(id, planned);
      for (const trial of planned) trials.set(trial.id, [trial]);
    }
    return { trials, certain: problems.reports === reportsBefore };
  }
}
