import { type MeasureOptions, runAndMeasure } from '../bench/measure.js';
import type { Kit } from '../core/registry.js';
import { shortPath } from '../io/files.js';
import type { ExperimentResult, Summary } from '../records/results.js';
import { formatMarkdown } from '../report/markdown.js';
import { formatForTerminal } from '../report/terminal.js';
import { statusWord } from '../report/wording.js';
import type { Progress, Run, RunOptions } from '../run/run.js';
import type { RunEvent } from '../web/protocol.js';
import { type CatalogueFlags, plan } from './catalogue-commands.js';
import { annotateRun, tellGitHub } from './github.js';
import { ProgressDisplay } from './progress.js';
import { EXIT, interruptSignal, printResult } from './terminal.js';

export interface RunFlags extends CatalogueFlags, MeasureOptions {
  skips: boolean;
  events?: boolean;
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

function writeEvent(progress: Progress): void {
  const { id } = progress;
  const event: RunEvent =
    'stage' in progress
      ? { id, stage: progress.detail ?? progress.stage }
      : {
          id,
          // One seed of several has no verdict of its own.
          status: id.includes('/') && progress.result.status === 'passed' ? 'done' : statusWord(progress.result),
          seconds: progress.result.wallSeconds,
          done: progress.done,
          total: progress.total,
        };
  process.stderr.write(`${JSON.stringify(event)}\n`);
}

export async function run(kits: readonly Kit[], ids: string[], flags: RunFlags): Promise<number> {
  const chosen = await plan(kits, ids, flags);
  const work = (options: RunOptions): Promise<Run> =>
    runAndMeasure(chosen, { ...flags, noSkips: !flags.skips, ...options });
  return conclude(
    await (flags.events ? work({ signal: interruptSignal(), onProgress: writeEvent }) : showingProgress(work)),
    flags.json,
  );
}

export async function merge(folders: string[], { out, json }: { out: string; json?: boolean }): Promise<number> {
  return conclude(await (await import('../run/merge.js')).mergeShards(folders, out), json);
}
