import { existsSync, readdirSync, renameSync } from 'node:fs';
import { join, parse, resolve } from 'node:path';
import { listPaths } from '../../core/artifact.js';
import type { Context, Products } from '../../core/component.js';
import { StageError } from '../../core/errors.js';
import type { Figure } from '../../core/figure.js';
import { expandVariables } from '../../core/variables.js';
import { readText } from '../../io/files.js';
import { hashPaths } from '../../io/hash.js';
import { readMetricsFile } from '../../io/metrics-table.js';
import { Readings } from '../../io/readings.js';
import type { CommandParameters } from './components.js';
import { watchForStale } from './freshness.js';
import { locate, locateRoles } from './locate.js';

const METRICS_TABLE = 'metrics.tsv';

/** A program's relative path starts at the declaring file, unless an earlier step built it in a shared folder. */
function withProgramResolved(argv: readonly string[], here: string, context: Context): string[] {
  if (argv.length === 0) return [];
  const program = expandVariables(argv[0], context.env);
  if (!/[\\/]/.test(program)) return [program, ...argv.slice(1)];
  const built = resolve(context.folder, program);
  return [!program.startsWith('..') && existsSync(built) ? built : resolve(here, program), ...argv.slice(1)];
}

function commandLine(parameters: CommandParameters, key: 'run' | 'version', context: Context): string[] {
  const { origins } = context;
  const argv = parameters[key] ?? [];
  const launcher = withProgramResolved(parameters.launcher, origins.launcher, context);
  // Behind a launcher, a path that is not on this machine is one inside the container.
  const isForeign =
    launcher.length > 0 && ![origins[key], context.folder].some((folder) => existsSync(resolve(folder, argv[0])));
  return [...launcher, ...(isForeign ? argv : withProgramResolved(argv, origins[key], context))];
}

export async function setup(parameters: CommandParameters, context: Context): Promise<Record<string, string>> {
  const { origins, signal } = context;
  const identity: Record<string, string> = {};
  if (parameters.version) {
    const output = await context.spawn(commandLine(parameters, 'version', context), {
      cwd: origins.version,
      capture: true,
    });
    identity.version = output.trim();
  }
  if (parameters.source) {
    const missing = (pattern: string): Error =>
      new StageError('requirement', `source: nothing in ${origins.source} matches "${pattern}"`);
    identity.sourceSha256 = await hashPaths(await locate(parameters.source, origins.source, missing), signal);
  }
  return identity;
}

export async function run(parameters: CommandParameters, context: Context): Promise<Products> {
  const { folder } = context;
  const { file, patterns } = parameters.metrics;
  const table = join(folder, METRICS_TABLE);
  const declared = file === undefined ? undefined : resolve(folder, file);
  // In a shared folder, an earlier step's metrics must not pass for this step's.
  if (existsSync(table)) renameSync(table, `${table}.earlier`);
  const expected = [
    ...Object.values(parameters.outputs),
    ...Object.values(parameters.truth),
    parameters.figures,
    declared ?? [],
  ].flat();
  const findStale = await watchForStale(expected, folder);

  await context.spawn(commandLine(parameters, 'run', context));

  const missing = (what: string, pattern: string): Error => {
    const made = readdirSync(folder).slice(0, 10).join(', ') || 'nothing';
    return new StageError(
      'output',
      `it exited with 0 but did not write its ${what} "${pattern}"; its folder holds ${made}`,
    );
  };
  const missingRole = (role: string, pattern: string): Error => missing(`"${role}" output`, pattern);
  const outputs = await locateRoles(parameters.outputs, folder, missingRole);
  const truth = await locateRoles(parameters.truth, folder, missingRole);
  if (declared && !existsSync(declared)) throw missing('metrics file', file ?? '');
  const stale = await findStale();
  if (stale)
    throw new StageError('output', `it exited with 0 but did not write "${stale}", which was there before it ran`);

  const drawn =
    parameters.figures.length > 0
      ? await locate(parameters.figures, folder, (pattern) => missing('figure', pattern))
      : {};
  const figures = listPaths(drawn).flatMap(readFigureFile);

  const readings = new Readings();
  for (const path of new Set([...(existsSync(table) ? [table] : []), ...(declared ? [declared] : [])]))
    readMetricsFile(
      path,
      readings,
      /\.json$/i.test(path) ? (await import('./formats/metrics-json.js')).readMetricsJson : undefined,
    );
  if (patterns)
    await (await import('./formats/metrics-log.js')).readMetricsLog(context.log, patterns, readings, context.signal);
  return { outputs, truth, metrics: Object.fromEntries(readings.metrics), checks: readings.checks, figures };
}

/** An image is titled by its name, and a JSON file holds one figure or a list. */
function readFigureFile(path: string): Figure[] {
  if (!/\.json$/i.test(path)) return [{ title: parse(path).name.replaceAll('_', ' '), image: path }];
  try {
    return [JSON.parse(readText(path))].flat();
  } catch (error) {
    throw new StageError('output', `${path}: ${(error as Error).message}`);
  }
}
