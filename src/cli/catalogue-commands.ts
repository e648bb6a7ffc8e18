import { planCatalogue, planWithNamedKits } from '../catalogue/load.js';
import type { Plan } from '../catalogue/plan.js';
import { type Kit, loadRegistry } from '../core/registry.js';
import { count } from '../core/words.js';
import { formatColumns } from '../report/columns.js';
import { printResult } from './terminal.js';

export interface CatalogueFlags {
  dir: string;
  label?: string[];
  seed?: number;
  memory?: string;
  build?: string;
  timeout?: string;
  json?: boolean;
  /** A git ref, whose catalogue may use other kits. */
  since?: string;
}

export async function plan(
  kits: readonly Kit[],
  ids: string[],
  { dir, label, seed, memory, build, timeout, since }: CatalogueFlags,
): Promise<Plan> {
  const options = { dir, ids, labels: label, seed, memory, build, timeout };
  return since ? planCatalogue(await loadRegistry(kits), options) : planWithNamedKits(kits, options);
}

export async function list(kits: readonly Kit[], ids: string[], flags: CatalogueFlags): Promise<void> {
  const { trials } = await plan(kits, ids, flags);
  const experiments = trials.map(({ id, labels, description, declaredAt, bounds }) => {
    return { id, labels, description, declaredAt, gates: [...new Set(bounds.map((bound) => bound.metric))] };
  });
  printResult(flags.json, { experiments }, () =>
    formatColumns(
      experiments.map(({ id, labels, gates, declaredAt, description = '' }) => [
        id,
        labels.join(','),
        count(gates.length, 'gate'),
        declaredAt,
        description,
      ]),
    ),
  );
}

export async function check(kits: readonly Kit[], ids: string[], flags: CatalogueFlags): Promise<void> {
  const { trials, sources } = await plan(kits, ids, flags);
  const document = { status: 'passed', experiments: trials.length, problems: [] };
  printResult(
    flags.json,
    document,
    () => `No problems: ${count(trials.length, 'experiment')} in ${count(sources.length, 'file')}.\n`,
  );
}
