import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { EntryStatus } from '../../core/entry.js';
import { errorOf, StageError, toFailure } from '../../core/errors.js';
import { isCostMetric } from '../../core/metric.js';
import { packageFile } from '../../io/files.js';
import { logTail } from '../../io/log.js';
import { readRun } from '../../records/read.js';
import { type ExperimentResult, judgedValue } from '../../records/results.js';
import { causes } from '../../report/wording.js';
import { spawnerAt } from '../station.js';
import type { TierRunner, Yield } from './runner.js';

/** Of the many costs, those that are worth a history without a gate. */
const FOLLOWED_COSTS = ['workflow.peak_mib', 'bench.ratio'];

/** In a process of its own, because the catalogue's plug-ins are code of the commit under test. */
export const runCatalogueTier: TierRunner = async (
  { label = [], dir = 'experiments', jobs, timeout },
  station,
  { checkout, buildFolder },
  only,
) => {
  const out = join(station.folder, 'run');
  const flags = { dir: resolve(checkout, dir), build: buildFolder, out, jobs, timeout };
  const argv = [
    process.execPath,
    packageFile('dist/cli.js'),
    'run',
    ...Object.entries(flags).flatMap(([flag, value]) => (value === undefined ? [] : `--${flag}=${value}`)),
    ...(only ? [only] : label.map((each) => `--label=${each}`)),
  ];
  const { spawn, log } = spawnerAt(station);
  const error = await errorOf(spawn(argv));
  if (!existsSync(join(out, 'summary.json')))
    throw new StageError(
      'input',
      logTail(log)
        .replace(/^error: /, '')
        .replaceAll('\n', ' ') || toFailure(error).message,
    );
  const { experiments, interrupted } = readRun(out).summary;
  return {
    entries: Object.entries(experiments).map(([name, result]) => toEntry(name, result, out)),
    error: interrupted ? error : undefined,
  };
};

function statusOf({ status, known, error, stages }: ExperimentResult): EntryStatus {
  if (known) return 'known';
  if (error?.class === 'interrupted' && stages.length === 0) return 'not run';
  return status === 'passed' || status === 'skipped' ? status : 'failed';
}

function toEntry(name: string, result: ExperimentResult, runFolder: string): Yield['entries'][number] {
  const { metrics, gates, stages, error, wallSeconds } = result;
  const isFollowed = (metric: string): boolean =>
    !isCostMetric(metric, stages) || FOLLOWED_COSTS.includes(metric) || gates.some((gate) => gate.metric === metric);
  // Without the stages that the cache may or may not serve.
  const steps = stages.filter(({ kind }) => kind === 'workflow');
  return {
    name,
    status: statusOf(result),
    seconds: steps.length > 0 ? steps.reduce((sum, { costs }) => sum + costs.wall_s, 0) : wallSeconds,
    message: causes(result).join('; ') || undefined,
    metrics: Object.fromEntries(
      Object.keys(metrics)
        .filter(isFollowed)
        .map((metric) => [metric, judgedValue(result, metric) ?? metrics[metric]]),
    ),
    checks: gates,
    log: error?.log
      ? join(runFolder, error.log)
      : steps.map((step) => join(runFolder, name, step.name, 'log.txt')).findLast(existsSync),
  };
}
