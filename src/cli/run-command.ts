import { type MeasureOptions, runAndMeasure } from '../bench/measure.js';
import type { Kit } from '../core/registry.js';
import { shortPath } from '../io/files.js';
import type { ExperimentResult, Summary } from '../records/results.js';
import { formatMarkdown } from '../report/markdown.js';
import { formatForTerminal } from '../report/terminal.js';
import type { Run, RunOptions } from '../run/run.js';
import { type CatalogueFlags, plan } from './catalogue-commands.js';
import { annotateRun, tellGitHub } from './github.js';
import { ProgressDisplay } from './progress.js';
import { EXIT, interruptSignal, printResult } from './terminal.js';

export interface RunFlags extends CatalogueFlags, MeasureOptions {
  skips: boolean;
}

/** Shows the progress of `work`, and stops it at Ctrl-C. */
export async function showingProgress<Result>(
  work: (options: Required<Pick<RunOptions, 'signal' | 'onProgress'>>) => Promise<Result>,
  word?: (result: ExperimentResult) => string,
): Promise<Result> {
  const display = new ProgressDisplay(process.stderr, word);
  try {
    return await work({ signal: interruptSignal(), onProgress: (progress) => display.show(progress) });
  } finally {
    display.close();
  }
}

export function exitCodeOf({ status, interrupted }: Summary): number {
  if (interrupted) return EXIT.interrupted;
  return { passed: EXIT.success, inconclusive: EXIT.inconclusive, failed: EXIT.failed, error: EXIT.failed }[status];
}

function conclude({ folder, summary }: Run, json: boolean | undefined): number {
  tellGitHub(json, () => ({ annotations: annotateRun(summary), markdown: formatMarkdown(summary) }));
  printResult(json, { ...summary, folder }, () => formatForTerminal(summary, shortPath(folder, process.cwd())));
  return exitCodeOf(summary);
}

export async function run(kits: readonly Kit[], ids: string[], flags: RunFlags): Promise<number> {
  const chosen = await plan(kits, ids, flags);
  return conclude(
    await showingProgress((options) => runAndMeasure(chosen, { ...flags, noSkips: !flags.skips, ...options })),
    flags.json,
  );
}

export async function merge(folders: string[], { out, json }: { out: string; json?: boolean }): Promise<number> {
  return conclude(await (await import('../run/merge.js')).mergeShards(folders, out), json);
}
