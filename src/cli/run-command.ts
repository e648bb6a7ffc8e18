import { runAndMeasure } from '../bench/measure.js';
import type { Plan } from '../catalogue/plan.js';
import type { Kit } from '../core/registry.js';
import { shortPath } from '../io/files.js';
import type { Summary } from '../records/results.js';
import { formatForTerminal } from '../report/terminal.js';
import type { Run, RunOptions } from '../run/run.js';
import { type CatalogueFlags, plan } from './catalogue-commands.js';
import { ProgressDisplay } from './progress.js';
import { EXIT, interruptSignal, printResult } from './terminal.js';

export interface RunFlags extends CatalogueFlags {
  out?: string;
  jobs: number;
  skips: boolean;
}

export function runShowingProgress(chosen: Plan, options: RunOptions): Promise<Run> {
  const display = new ProgressDisplay(chosen.trials.length, process.stderr);
  const onProgress: RunOptions['onProgress'] = (progress) => display.show(progress);
  return runAndMeasure(chosen, { ...options, signal: interruptSignal(), onProgress }).finally(() => display.close());
}

export function exitCodeOf({ status, interrupted }: Summary): number {
  if (interrupted) return EXIT.interrupted;
  return { passed: EXIT.success, inconclusive: EXIT.inconclusive, failed: EXIT.failed, error: EXIT.failed }[status];
}

export async function run(kits: readonly Kit[], ids: string[], flags: RunFlags): Promise<number> {
  const { folder, summary } = await runShowingProgress(await plan(kits, ids, flags), {
    out: flags.out,
    jobs: flags.jobs,
    noSkips: !flags.skips,
  });
  printResult(flags.json, { ...summary, folder }, () => formatForTerminal(summary, shortPath(folder, process.cwd())));
  return exitCodeOf(summary);
}
