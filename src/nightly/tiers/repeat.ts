// Runs CTest's entries without CTest, whose ENVIRONMENT property no outside variable can override.
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import type { Entry } from '../../core/entry.js';
import { errorOf, type StageError } from '../../core/errors.js';
import type { Environment } from '../../core/variables.js';
import { type CTestTest, isFixture, listTests, metricsPaths } from '../../execute/ctest.js';
import { watchFiles, withMetrics } from '../../io/entry-metrics.js';
import { schedule } from '../../run/scheduler.js';
import type { Tier } from '../settings.js';
import { type Station, spawnerAt, withLimit } from '../station.js';
import type { TierRunner, Yield } from './runner.js';

function listOf({ properties }: CTestTest, name: string): string[] {
  return [properties[name] ?? []].flat().map(String);
}

/** As CTest builds it, from ENVIRONMENT and then ENVIRONMENT_MODIFICATION. */
function environmentOf(test: CTestTest, base: Environment): Environment {
  const split = (text: string, mark: string): string[] => [text.split(mark, 1)[0], text.slice(text.indexOf(mark) + 1)];
  const stated = { ...base, ...Object.fromEntries(listOf(test, 'ENVIRONMENT').map((pair) => split(pair, '='))) };
  const env = { ...stated };
  for (const [name, change] of listOf(test, 'ENVIRONMENT_MODIFICATION').map((pair) => split(pair, '='))) {
    const [operation, value] = split(change, ':');
    const joiner = operation.startsWith('path_list') ? delimiter : operation.startsWith('cmake_list') ? ';' : '';
    if (operation.endsWith('pend'))
      env[name] = (operation.endsWith('append') ? [env[name], value] : [value, env[name]]).filter(Boolean).join(joiner);
    else env[name] = operation === 'set' ? value : operation === 'reset' ? stated[name] : undefined;
  }
  return env;
}

/** CMake's expressions have no classes such as \d, and no counts in braces. */
function fromCMake(source: string): RegExp {
  return new RegExp(
    source.replace(/\\(.)|[{}]/gs, (whole, escaped) =>
      !escaped ? `\\${whole}` : /\w/.test(escaped) ? escaped : whole,
    ),
    's',
  );
}

/** CTest's rules: a skip comes first, a pass expression replaces the exit code, and WILL_FAIL excuses no crash or timeout. */
function judge(test: CTestTest, error: StageError | undefined, log: string): Pick<Entry, 'status' | 'message'> {
  if (error && error.errorClass !== 'exit') return { status: 'failed', message: error.message };
  const { SKIP_RETURN_CODE, WILL_FAIL } = test.properties;
  const expressions = (kind: string): string[] => listOf(test, `${kind}_REGULAR_EXPRESSION`);
  const prints = (kind: string): boolean =>
    expressions(kind).some((source) => fromCMake(source).test(readFileSync(log, 'utf8')));
  if ((error?.exitCode ?? 0) === SKIP_RETURN_CODE || prints('SKIP')) return { status: 'skipped' };
  const byPattern = expressions('PASS').length > 0;
  const fault = prints('FAIL')
    ? 'it printed a FAIL_REGULAR_EXPRESSION'
    : byPattern
      ? prints('PASS')
        ? undefined
        : 'it printed no PASS_REGULAR_EXPRESSION'
      : error?.message;
  const message = WILL_FAIL ? (fault ? undefined : 'it is marked WILL_FAIL, and did not') : fault;
  return { status: message ? 'failed' : 'passed', message };
}

async function runTest(
  test: CTestTest,
  number: number,
  tier: Tier,
  station: Station,
  folder: string,
  scratch: string,
): Promise<Yield['entries'][number]> {
  const { name, command, properties } = test;
  if (properties.DISABLED) return { name, status: 'skipped', message: 'disabled' };
  if (!command) return { name, status: 'failed', message: 'its executable is missing' };
  const absent = listOf(test, 'REQUIRED_FILES').find((file) => !existsSync(resolve(test.workingFolder, file)));
  if (absent) return { name, status: 'failed', message: `it requires ${absent}` };
  const cwd = tier.scratch ? join(scratch, String(number)) : test.workingFolder;
  mkdirSync(cwd, { recursive: true });
  const env = {
    ...environmentOf(test, station.env),
    ...Object.fromEntries(Object.keys(tier.env).map((variable) => [variable, station.env[variable]])),
  };
  const written = watchFiles(metricsPaths({ ...test, workingFolder: cwd }, folder, tier.metrics));
  const logName = `${number}.log`;
  const startMs = performance.now();
  const error = await withLimit(station.signal, Number(properties.TIMEOUT) || tier.timeout, (signal) =>
    errorOf(spawnerAt({ ...station, cwd, env, signal }, logName).spawn(command)),
  );
  const log = join(station.folder, logName);
  return {
    ...withMetrics(
      { name, seconds: (performance.now() - startMs) / 1000, ...judge(test, error as StageError | undefined, log) },
      written(),
    ),
    log,
  };
}

export const runRepeatTier: TierRunner = async (tier, station, { checkout, buildFolder, workspace }, only) => {
  const folder = resolve(checkout, tier.folder ?? buildFolder);
  const tests = await listTests({ folder, labels: tier.repeat, only }, spawnerAt(station));
  const names = new Set(tests.map(({ name }) => name));
  const entries = new Map<CTestTest, Yield['entries'][number]>();
  const demands = tests.map((test, index) => ({
    test,
    number: index + 1,
    id: test.name,
    // CTest lists the fixtures that a test waits for among these.
    needs: listOf(test, 'DEPENDS').filter((name) => names.has(name)),
    exclusive: Boolean(test.properties.RUN_SERIAL || test.properties.RESOURCE_LOCK),
  }));
  await schedule(
    tier.reverse ? demands.toReversed() : demands,
    { jobs: tier.jobs, cores: tier.jobs },
    station.signal,
    async ({ test, number }) => {
      const isUnprepared = listOf(test, 'FIXTURES_REQUIRED').some((fixture) =>
        tests.some(
          (other) => listOf(other, 'FIXTURES_SETUP').includes(fixture) && entries.get(other)?.status === 'failed',
        ),
      );
      const entry = isUnprepared
        ? { name: test.name, status: 'failed' as const, message: 'its fixture failed' }
        : await runTest(test, number, tier, station, folder, join(workspace, 'scratch', tier.name));
      entries.set(test, { ...entry, isFixture: isFixture(test) });
    },
  );
  return {
    entries: tests.map((test) => entries.get(test) ?? { name: test.name, status: 'not run' }),
    error: station.signal.reason,
  };
};
