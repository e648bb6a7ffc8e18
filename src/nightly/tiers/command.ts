import { copyFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { type Entry, unexplained } from '../../core/entry.js';
import { errorOf, StageError, toFailure } from '../../core/errors.js';
import { watchFiles, withMetrics } from '../../io/entry-metrics.js';
import { isInside } from '../../io/files.js';
import { match } from '../../io/glob.js';
import { readJunit } from '../../io/junit.js';
import { stampOf } from '../../io/tree.js';
import { expandCommand, type Station, spawnerAt, withLimit, withOut } from '../station.js';
import type { TierRunner } from './runner.js';

/** Runs commands in turn, and returns how the first to fail did. */
export function runCommands(
  commands: readonly string[][],
  station: Station,
  timeoutSeconds?: number,
): Promise<unknown> {
  return errorOf(
    withLimit(station.signal, timeoutSeconds, async (signal) => {
      const { spawn } = spawnerAt({ ...station, signal });
      for (const argv of commands) await spawn(expandCommand(argv, station));
    }),
  );
}

/** Notes what the globs match now. The returned function lists the matches that have been written since. */
async function watchGlobs(patterns: readonly string[], folder: string): Promise<() => Promise<string[]>> {
  const matches = async (): Promise<string[]> => [
    ...new Set((await Promise.all(patterns.map((pattern) => match(pattern, folder)))).flat()),
  ];
  const stamps = new Map((await matches()).map((path) => [path, stampOf(path)]));
  return async () => (await matches()).filter((path) => stampOf(path) !== stamps.get(path));
}

/** With `junit`, its entries are the cases of those reports. Without, the commands are its one entry. */
export const runCommandTier: TierRunner = async ({ name, run = [], junit, metrics: pattern, timeout }, station) => {
  const { cwd, folder } = station;
  const reports = await Promise.all((junit ?? []).map((each) => watchGlobs([withOut(each, station)], cwd)));
  const written = await watchGlobs(pattern ? [pattern.replaceAll('{entry}', '*')] : [], cwd);
  const ownMetrics = watchFiles([join(folder, 'metrics.tsv')]);
  const startMs = performance.now();
  const error = await runCommands(run, station, timeout);
  const fresh = new Set([...(await written()), ...ownMetrics()]);
  if (!junit) {
    const seconds = (performance.now() - startMs) / 1000;
    const entry = {
      name,
      seconds,
      status: error ? 'failed' : 'passed',
      message: (error as Error | undefined)?.message,
    } as const;
    return {
      entries: [{ ...withMetrics(entry, [...fresh]), log: join(folder, 'log.txt') }],
      error: station.signal.reason,
    };
  }

  const matches = await Promise.all(reports.map((list) => list()));
  const paths = [...new Set(matches.flat())];
  const unwritten = junit.find((_, place) => matches[place].length === 0);
  for (const [index, path] of paths.entries())
    if (!isInside(path, folder)) copyFileSync(path, join(folder, `junit-${index + 1}.xml`));
  const entries = paths.flatMap(readReport).map(({ caseName, ...entry }) => {
    const names = pattern?.includes('{entry}') ? [entry.name, caseName ?? entry.name] : [];
    const own = names
      .map((each) => resolve(cwd, pattern?.replaceAll('{entry}', () => each) ?? ''))
      .find((path) => fresh.delete(path));
    return withMetrics(entry, own ? [own] : []);
  });
  const lack =
    unwritten &&
    new StageError('output', `${error ? `${toFailure(error).message}, and ` : ''}it wrote no ${unwritten}`);
  return { entries, strayMetrics: [...fresh], error: lack ?? unexplained(error, entries) };
};

/** A report that cannot be read is a failure, and costs no other its cases. */
function readReport(path: string): Entry[] {
  try {
    return readJunit(path);
  } catch (error) {
    return [{ name: basename(path), status: 'failed', message: toFailure(error).message }];
  }
}
