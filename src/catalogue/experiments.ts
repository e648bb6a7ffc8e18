import { suggest } from '../core/suggest.js';
import { fileAndLine } from './gates.js';
import type { Located } from './located.js';
import { cellId, Matrix } from './matrix.js';
import { Scope } from './placeholders.js';
import type { Trial, Variation } from './plan.js';
import { settings } from './settings.js';
import { planFit } from './timing.js';
import { type NeedsPlanner, type Outline, type PlannerOptions, planTrial, planVariant } from './trial.js';

export const EXPERIMENT_KEYS = [
  'id',
  'description',
  'labels',
  'matrix',
  'exclude',
  'seed',
  'seeds',
  'threads',
  'exclusive',
  'timeout',
  'env',
  'requires',
  'needs',
  'workdir',
  'dataset',
  'database',
  'workflow',
  'scorers',
  'gates',
  'metrics',
  'controls',
  'overrides',
  'expect',
  'memory',
  'reference',
  'bench',
  'profile',
] as const;
export const OVERRIDE_KEYS = ['when', 'gates', 'metrics', 'controls', 'expect'] as const;

const LONGEST_CHAIN = 200;

/** A cell that is named but not yet planned. */
interface Draft extends Outline {
  state: 'waiting' | 'planning' | Trial;
  /** How many needs follow one another below it. */
  depth?: number;
  /** For the trial that fits a profile. */
  fits?: Draft[];
}

/** Turns experiments into trials. All are named first, so that one can need another in any file. */
export class Planner {
  readonly #options: PlannerOptions;
  readonly #drafts: Draft[] = [];
  readonly #byId = new Map<string, Draft[]>();
  readonly #claimed = new Map<string, Located>();
  /** Those being planned, each needed by the one before. */
  readonly #open: Draft[] = [];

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
      .filter((override) => problems.expectMap(override, 'an override', OVERRIDE_KEYS))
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

  variant(id: string, variation: Variation): Trial {
    const [draft] = this.#byId.get(id) ?? [];
    return planVariant(draft, this.#options, this.#planNeeds, variation);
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
    const { problems, checkout } = this.#options;
    const { id, experiment, where, cell, fits } = draft;
    if (draft.state === 'planning')
      return problems.add(where.at('needs'), `"${experiment}" needs itself, directly or through others`);
    if (draft.state !== 'waiting') return draft.state;
    draft.state = 'planning';
    this.#open.push(draft);
    draft.state = fits
      ? planFit(
          id,
          where,
          fits.flatMap((each) => this.#plan(each) ?? []),
          new Scope(problems, new Map([['checkout', checkout]]), cell),
        )
      : planTrial(draft, this.#options, this.#planNeeds);
    this.#open.pop();
    return draft.state;
  }

  #planNeeded(needed: Draft, where: Located): Trial | undefined {
    if (this.#open.length + (needed.depth ?? 0) > LONGEST_CHAIN)
      return this.#options.problems.add(where, `over ${LONGEST_CHAIN} experiments need one another in a chain`);
    const trial = this.#plan(needed);
    const needing = this.#open.at(-1);
    if (needing) needing.depth = Math.max(needing.depth ?? 0, (needed.depth ?? 0) + 1);
    return trial;
  }

  readonly #planNeeds: NeedsPlanner = (where, scope) => {
    const { problems } = this.#options;
    const reportsBefore = problems.reports;
    const trials = new Map<string, Trial[]>();
    const ids = new Set<string>();
    for (const id of scope.parse(where, settings.names) ?? []) {
      const drafts =
        this.#byId.get(id) ?? problems.add(where, `no experiment has the id "${id}"${suggest(id, this.#byId.keys())}`);
      const planned = (drafts ?? []).flatMap((draft) => this.#planNeeded(draft, where) ?? []);
      trials.set(
        id,
        planned.flatMap((trial) => trial.repeats ?? trial),
      );
      for (const trial of planned) {
        trials.set(trial.id, trial.repeats ?? [trial]);
        ids.add(trial.id);
      }
    }
    return { ids: [...ids], trials, certain: problems.reports === reportsBefore };
  };
}
