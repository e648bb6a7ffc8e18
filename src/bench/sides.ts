import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { BENCH_STAGE, readingFrom, type Stage, type Trial, unjudged } from '../catalogue/plan.js';
import { StageError } from '../core/errors.js';
import { describeCheck } from '../core/gate.js';
import { addCosts, NO_PROCESS } from '../core/metric.js';
import { SPANS_VARIABLE, type SpanTotal, START_UP_SPAN, totalSpans } from '../core/span.js';
import { suggest } from '../core/suggest.js';
import type { Sample } from '../records/comparison.js';
import type { StageRecord } from '../records/results.js';
import { readSpans } from '../records/spans.js';
import { type Batch, runTrial } from '../run/trial.js';
import type { Side } from './compare.js';
import { type Bench, inShell, type LaunchCost, runOrExplain, withLastWords } from './launch.js';
import type { Role } from './pairs.js';

type Measured = Pick<StageRecord, 'costs' | 'peakMethod' | 'spans'>;

function toSample(parts: readonly Measured[], launch: LaunchCost, span: string | undefined): Sample {
  const spans = parts.flatMap((part) => part.spans ?? []);
  const named = (name: string): SpanTotal[] => spans.filter((total) => total.name === name);
  if (span !== undefined && named(span).length === 0) {
    throw new StageError(
      'metrics',
      `it reported no span "${span}"${suggest(
        span,
        spans.map(({ name }) => name),
      )}`,
    );
  }
  const spanSeconds = span === undefined ? undefined : named(span).reduce((sum, total) => sum + total.wall_s, 0);
  if (spanSeconds === 0)
    throw new StageError('metrics', `its span "${span}" took no time; report it with a finer clock`);
  const launched = parts.filter(({ costs }) => costs.cpu_s !== NO_PROCESS);
  if (launched.length === 0) throw new StageError('input', 'its workflow runs no program, so there is nothing to time');
  const costs = launched.map((part) => part.costs).reduce(addCosts);
  return {
    ...costs,
    launch_s: launched.length * launch.seconds,
    span_s: spanSeconds,
    peakMethod: launched.find((part) => part.costs.peak_mib === costs.peak_mib)?.peakMethod,
    startUpMib: named(START_UP_SPAN)[0]?.peak_mib,
  };
}

/** A line for the shell. */
export function commandSide(
  role: Role,
  command: string,
  cwd: string,
  { folder, env, signal }: Bench,
  launch: LaunchCost,
): Side {
  const [log, spansFile] = [join(folder, `${role}.log`), join(folder, `${role}.spans.jsonl`)];
  return {
    label: command,
    async sample(span) {
      rmSync(spansFile, { force: true });
      const ending = await runOrExplain({
        argv: inShell(command),
        cwd,
        env: { ...env, [SPANS_VARIABLE]: spansFile },
        log,
        signal,
      });
      if (ending.leftProcesses)
        throw new StageError('exit', 'it left work running in the background, which was not timed; end it with "wait"');
      return toSample([{ ...ending, spans: totalSpans(readSpans(spansFile)) }], launch, span);
    },
  };
}

/**
 * The workflow of a trial, or other steps, on the inputs that `batch.finished` holds for it. Each run gets the folder `ID/bench/ROLE`
 * afresh, so only the last is kept.
 */
export function workflowSide(
  role: Role,
  trial: Trial,
  batch: Batch,
  launch: LaunchCost,
  steps: readonly Stage[] = trial.stages.filter(({ kind }) => kind === 'workflow'),
): Side {
  const repeat = {
    ...unjudged(trial),
    id: join(trial.id, BENCH_STAGE, role),
    needs: [],
    requirements: [],
    stages: readingFrom(trial.id, steps),
  };
  return {
    label: trial.id,
    async sample(span) {
      rmSync(join(batch.runFolder, repeat.id), { recursive: true, force: true });
      const { error, gates, stages: records } = await runTrial(repeat, { ...batch, onStage() {} });
      if (error) throw withLastWords(error.class, error.message, error.logTail);
      const failed = gates.find(({ passed }) => !passed);
      if (failed) throw new StageError('metrics', describeCheck(failed));
      return toSample(records, launch, span);
    },
  };
}
