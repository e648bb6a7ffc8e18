import { groupBy } from '../core/group.js';
import { suggest } from '../core/suggest.js';
import type { Trial } from './plan.js';
import type { Problems } from './problems.js';

export interface Selection {
  ids?: readonly string[];
  /** Keeps the trials that have any of these. */
  labels?: readonly string[];
}

/** Whether the selection itself names a trial, which may otherwise be there only because another needs it. */
export function isRequested(
  { ids = [], labels = [] }: Selection,
  trial: Pick<Trial, 'id' | 'experiment' | 'labels'>,
): boolean {
  const isNamed = ids.length === 0 || ids.includes(trial.id) || ids.includes(trial.experiment);
  return isNamed && (labels.length === 0 || trial.labels.some((label) => labels.includes(label)));
}

/** The requested trials in the requested order, each preceded by what it needs. */
export function selectTrials(
  trials: readonly Trial[],
  { ids = [], labels = [] }: Selection,
  problems: Problems,
): Trial[] {
  const byName = groupBy(trials, (trial) => trial.experiment);
  for (const trial of trials) if (trial.id !== trial.experiment) byName.set(trial.id, [trial]);
  const withId = (id: string): Trial[] =>
    byName.get(id) ?? problems.add(undefined, `no experiment has the id "${id}"${suggest(id, byName.keys())}`) ?? [];
  const candidates = ids.length > 0 ? ids.flatMap(withId) : trials;
  const labelled = (trial: Trial): boolean => isRequested({ labels }, trial);

  const knownLabels = new Set(trials.flatMap((trial) => trial.labels));
  for (const label of labels.filter((wanted) => !knownLabels.has(wanted))) {
    problems.add(undefined, `no experiment has the label "${label}"${suggest(label, knownLabels)}`);
  }
  for (const id of labels.some((label) => knownLabels.has(label)) ? ids : []) {
    if (byName.get(id)?.some(labelled) === false)
      problems.add(undefined, `"${id}" does not have the label ${labels.join(' or ')}`);
  }

  const ordered = new Set<Trial>();
  const seen = new Set<Trial>();
  const include = (trial: Trial): void => {
    if (seen.has(trial)) return;
    seen.add(trial);
    for (const needed of trial.needs.flatMap((id) => byName.get(id) ?? [])) include(needed);
    ordered.add(trial);
  };
  for (const trial of candidates.filter(labelled)) include(trial);
  return [...ordered];
}
