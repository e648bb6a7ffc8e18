// Runs CTest, and works out what really happened to each of its tests.
import { existsSync, readFileSync, truncateSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type Entry, unexplained } from '../core/entry.js';
import { errorOf, StageError } from '../core/errors.js';
import { groupBy } from '../core/group.js';
import { watchFiles, watchOverwrites, withMetrics } from '../io/entry-metrics.js';
import { readJunit } from '../io/junit.js';

/** CTest keeps only the start of an output, and by default little of it. */
const KEPT_OUTPUT_BYTES = 8 << 20;
const METRICS_FILE = 'metrics.tsv';

export interface CTestSelection {
  /** The build folder. */
  folder: string;
  /** Whole labels, of which a test needs one. Default: all tests. */
  labels?: readonly string[];
  /** Only the test of this name, with its fixtures. */
  only?: string;
}

export interface CTestTest {
  name: string;
  /** Absent when its executable is missing. */
  command?: string[];
  workingFolder: string;
  properties: Record<string, unknown>;
}

export interface Spawner {
  /** Throws unless the program exits with 0. */
  spawn(argv: readonly string[], options?: { cwd?: string; capture?: boolean }): Promise<string>;
  log: string;
}

function selecting({ labels = [], only }: CTestSelection): string[] {
  const exactly = (names: readonly string[]): string =>
    `^(${names.map((name) => name.replace(/[\\^$.*+?()[\]|]/g, '\\$&')).join('|')})$`;
  return [...(labels.length > 0 ? ['-L', exactly(labels)] : []), ...(only ? ['-R', exactly([only])] : [])];
}

export async function listTests(selection: CTestSelection, { spawn }: Spawner): Promise<CTestTest[]> {
  const { folder } = selection;
  if (!existsSync(join(folder, 'CTestTestfile.cmake')))
    throw new StageError(
      'requirement',
      `${folder} has no CTestTestfile.cmake; is it a CMake build folder with enable_testing()?`,
    );
  const output = await spawn(['ctest', '--show-only=json-v1', ...selecting(selection)], { cwd: folder, capture: true });
  type Listed = { name: string; command?: string[]; properties?: { name: string; value: unknown }[] };
  // Its complaints about missing executables come before the document.
  const { tests }: { tests: Listed[] } = JSON.parse(output.slice(output.search(/^\{/m), output.lastIndexOf('}') + 1));
  return tests.map(({ name, command, properties: listed = [] }) => {
    const properties = Object.fromEntries(listed.map((property) => [property.name, property.value]));
    return { name, command, properties, workingFolder: resolve(folder, String(properties.WORKING_DIRECTORY ?? '')) };
  });
}

export function isFixture({ properties }: CTestTest): true | undefined {
  return properties.FIXTURES_SETUP || properties.FIXTURES_CLEANUP ? true : undefined;
}

/** Where a test may write its metrics. In `pattern`, `{entry}` is its name. */
export function metricsPaths({ name, workingFolder }: CTestTest, folder: string, pattern?: string): string[] {
  if (pattern)
    return [
      resolve(
        folder,
        pattern.replaceAll('{entry}', () => name),
      ),
    ];
  return [...new Set([join(folder, 'test_runs', name, METRICS_FILE), join(workingFolder, METRICS_FILE)])];
}

export interface CTestRun extends CTestSelection {
  jobs: number;
  /** For tests that have no TIMEOUT of their own. */
  timeoutSeconds?: number;
  metrics?: string;
  /** Where CTest writes its JUnit report. */
  report: string;
}

export interface CTestOutcome {
  entries: Entry[];
  /** What was written to a path that several tests share, and so belongs to none. */
  strayMetrics: string[];
  /** How CTest itself ended, where the entries do not account for it. */
  error?: unknown;
}

export async function runCTest(run: CTestRun, spawner: Spawner): Promise<CTestOutcome> {
  const { folder, jobs, timeoutSeconds, report } = run;
  const tests = await listTests(run, spawner);
  if (tests.length === 0) return { entries: [], strayMetrics: [] };
  const owners = groupBy(
    tests.flatMap((test) => metricsPaths(test, folder, run.metrics).map((path) => ({ path, name: test.name }))),
    ({ path }) => path,
  );
  const written = watchFiles([...owners.keys()]);
  const sizes = ['passed', 'failed'].flatMap((outcome) => [`--test-output-size-${outcome}`, String(KEPT_OUTPUT_BYTES)]);
  const argv = [
    'ctest',
    ...selecting(run),
    '-j',
    String(jobs),
    ...(timeoutSeconds ? ['--timeout', String(timeoutSeconds)] : []),
    '--output-on-failure',
    '--output-junit',
    report,
    ...sizes,
  ];
  // The listing would bury the end of the log.
  truncateSync(spawner.log);
  const stopWatching = watchOverwrites([...owners].flatMap(([path, sharers]) => (sharers.length > 1 ? path : [])));
  const ending = await errorOf(spawner.spawn(argv, { cwd: folder }));
  const [overwritten] = stopWatching();

  const logged = readProgress(readFileSync(spawner.log, 'utf8'));
  const reported = groupBy(existsSync(report) ? readJunit(report) : [], ({ name }) => name);
  const fresh = groupBy(written(), (path) => (owners.get(path)?.length === 1 ? owners.get(path)?.[0].name : undefined));
  const entries = tests.map((test): Entry => {
    const { name } = test;
    const [fromReport, fromLog] = [reported.get(name)?.shift(), logged.get(name)];
    // CTest 3 gives a timeout, a crash and a bad exit code all the same empty message.
    const entry = fromReport
      ? {
          ...fromReport,
          message: fromLog?.message === 'Timeout' ? fromLog.message : (fromReport.message ?? fromLog?.message),
        }
      : (fromLog ?? { name, status: 'not run' });
    return withMetrics({ ...entry, isFixture: isFixture(test) }, fresh.get(name) ?? []);
  });
  const loss =
    overwritten &&
    new StageError(
      'metrics',
      `several tests wrote ${overwritten}, and only the last is left; give each a WORKING_DIRECTORY of its own`,
    );
  return {
    entries,
    strayMetrics: fresh.get(undefined) ?? [],
    error: (existsSync(report) ? unexplained(ending, entries) : ending) ?? loss,
  };
}

/** A CTest that is stopped writes no report, so this is all there is to know. */
function readProgress(log: string): Map<string, Entry> {
  const entries = new Map<string, Entry>();
  for (const [, name] of log.matchAll(/^ +Start +\d+: (.*)$/gm))
    entries.set(name, { name, status: 'failed', message: 'it was still running when CTest was stopped' });
  for (const { 0: line, 1: name, 2: verdict, 3: seconds, index } of log.matchAll(
    /^ *\d+\/\d+ Test +#\d+: (.*?) \.*(?: +(?=Passed)|\*\*\*|(?<=\.\.))(\w.*?) +([\d.]+) sec$/gm,
  )) {
    const status = verdict === 'Passed' ? 'passed' : /^Skipped|Disabled/.test(verdict) ? 'skipped' : 'failed';
    entries.set(name, {
      name,
      status,
      seconds: Number(seconds),
      output:
        status === 'failed'
          ? log
              .slice(index + line.length)
              .split(/^ +Start +\d+: |^ *\d+\/\d+ Test /m, 1)[0]
              .trim()
          : undefined,
      message: status === 'passed' ? undefined : verdict.replace(/\*+|\s+/g, ' ').trim(),
    });
  }
  return entries;
}
