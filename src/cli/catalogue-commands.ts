import { planCatalogue } from '../catalogue/load.js';
import type { Plan } from '../catalogue/plan.js';
import { type Kit, loadRegistry } from '../core/registry.js';
import { shortPath } from '../io/files.js';
import { formatForTerminal } from '../report/terminal.js';
import { ProgressDisplay } from './progress.js';
import { EXIT, formatColumns, interruptSignal, printResult } from './terminal.js';

export interface CatalogueFlags {
  dir: string;
  label?: string[];
  seed?: number;
  json?: boolean;
}

export interface RunFlags extends CatalogueFlags {
  out?: string;
  jobs: number;
  skips: boolean;
}

async function plan(kits: readonly Kit[], ids: string[], { dir, label, seed }: CatalogueFlags): Promise<Plan> {
  return planCatalogue(await loadRegistry(kits), { dir, ids, labels: label, seed });
}

function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? '' : 's'}`;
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

export async function run(kits: readonly Kit[], ids: string[], flags: RunFlags): Promise<number> {
  const [chosen, { runPlan }] = await Promise.all([plan(kits, ids, flags), import('../run/run.js')]);
  const display = new ProgressDisplay(chosen.trials.length, process.stderr);
  const { folder, summary } = await runPlan(chosen, {
    out: flags.out,
    jobs: flags.jobs,
    noSkips: !flags.skips,
    signal: interruptSignal(),
    onProgress: (progress) => display.show(progress),
  }).finally(() => display.close());
  printResult(flags.json, { ...summary, folder }, () => formatForTerminal(summary, shortPath(folder, process.cwd())));
  if (summary.interrupted) return EXIT.interrupted;
  return summary.status === 'passed' ? EXIT.success : EXIT.failed;
}
