import type { Kit } from '../core/registry.js';
import { shortPath } from '../io/files.js';
import { formatForTerminal } from '../report/terminal.js';
import { runPlan } from '../run/run.js';
import { type CatalogueFlags, plan } from './catalogue-commands.js';
import { ProgressDisplay } from './progress.js';
import { EXIT, interruptSignal, printResult } from './terminal.js';

export interface RunFlags extends CatalogueFlags {
  out?: string;
  jobs: number;
  skips: boolean;
}

export async function run(kits: readonly Kit[], ids: string[], flags: RunFlags): Promise<number> {
  const chosen = await plan(kits, ids, flags);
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
