// One tier, from its conditions to its result.
import { existsSync, mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { nothingRan } from '../../core/entry.js';
import { StageError, toFailure } from '../../core/errors.js';
import { count } from '../../core/words.js';
import { runCTest } from '../../execute/ctest.js';
import { withMetrics } from '../../io/entry-metrics.js';
import { isInside } from '../../io/files.js';
import { match } from '../../io/glob.js';
import { lastLines, logTail } from '../../io/log.js';
import { copyTree } from '../../io/tree.js';
import { formatMetricsTable } from '../../records/metrics-table.js';
import { type NightEntry, type TierResult, WHOLE_TIER } from '../../records/night.js';
import { overlay } from '../../run/environment.js';
import type { Config } from '../config.js';
import type { Tier } from '../settings.js';
import { expandCommand, type Station, spawnerAt, withLimit, withOut } from '../station.js';
import { runCatalogueTier } from './catalogue.js';
import { runCommandTier } from './command.js';
import { runRepeatTier } from './repeat.js';
import type { TierRunner, Yield } from './runner.js';

const PROBE_LIMIT_S = 120;

const runCTestTier: TierRunner = (
  { ctest: labels, folder, jobs, timeout: timeoutSeconds, metrics },
  station,
  { checkout, buildFolder },
  only,
) =>
  runCTest(
    {
      folder: resolve(checkout, folder ?? buildFolder),
      labels,
      only,
      jobs,
      timeoutSeconds,
      metrics,
      report: join(station.folder, 'junit.xml'),
    },
    spawnerAt(station),
  );

function runnerOf({ ctest, repeat, label }: Tier): TierRunner {
  if (ctest) return runCTestTier;
  if (repeat) return runRepeatTier;
  return label ? runCatalogueTier : runCommandTier;
}

export function unrunTier(
  { name, gate, report_only }: Pick<Tier, 'name'> & Partial<Tier>,
  status: 'skipped' | 'not run',
  message: string,
): TierResult {
  return { name, isGate: gate, isReportOnly: report_only, whole: { name: WHOLE_TIER, status, message }, entries: [] };
}

/** Why the machine lacks the capability. A probe that hangs or crashes says nothing of that, and throws. */
async function probe(argv: readonly string[], station: Station): Promise<string | undefined> {
  try {
    await withLimit(station.signal, PROBE_LIMIT_S, (signal) =>
      spawnerAt({ ...station, signal }, 'probe.log').spawn(expandCommand(argv, station)),
    );
    return undefined;
  } catch (error) {
    const { errorClass, message } = toFailure(error);
    // A script of the project's that is missing is a fault, where a missing program is a missing capability.
    if (errorClass === 'exit' || (errorClass === 'requirement' && !/[\\/]/.test(argv[0])))
      return `its probe failed: ${message}`;
    throw new StageError(errorClass, `its probe broke: ${message}`);
  }
}

/** `base.folder` is the night's. A failure becomes part of the result and is never thrown. */
export async function runTier(tier: Tier, base: Station, config: Config, only?: string): Promise<TierResult> {
  const startMs = performance.now();
  const folder = join(base.folder, tier.name);
  let made: Yield = { entries: [] };
  let files: string[] = [];
  try {
    const station = { ...base, folder };
    station.env = overlay(
      base.env,
      Object.fromEntries(Object.entries(tier.env).map(([name, value]) => [name, withOut(value, station)])),
    );
    const lack = tier.if && (await probe(tier.if, station));
    if (lack) return unrunTier(tier, 'skipped', lack);
    const metrics = tier.metrics && resolve(station.cwd, withOut(tier.metrics, station));
    made = await runnerOf(tier)({ ...tier, metrics }, station, config, only);
    files = await keepFiles(tier, station, made);
  } catch (error) {
    made.error ??= error;
  }

  const { entries, strayMetrics = [], error } = made;
  let message = error ? toFailure(error).message : undefined;
  if (nothingRan(entries))
    message ??= entries.length > 0 ? 'all its entries were skipped' : 'it has no entries; check its label';
  if (tier.metrics && strayMetrics.length === 0 && !entries.some(({ metrics }) => metrics))
    message ??= `no entry wrote ${tier.metrics}`;
  if (tier.entries && entries.length !== tier.entries && !only)
    message ??= `it has ${count(entries.length, 'entry', 'entries')}, but declares ${tier.entries}`;
  const whole = withMetrics(
    { name: WHOLE_TIER, status: message ? 'failed' : 'passed', message, seconds: (performance.now() - startMs) / 1000 },
    strayMetrics,
  );
  const archive = entryArchiver(folder, base.folder);
  return {
    ...unrunTier(tier, 'not run', ''),
    whole: archive({ ...whole, log: join(folder, 'log.txt') }),
    entries: entries.map(archive),
    files: files.map((path) => relative(base.folder, path)),
  };
}

async function keepFiles({ keep }: Tier, station: Station, made: Yield): Promise<string[]> {
  const kept: string[] = [];
  for (const pattern of keep) {
    const paths = await match(withOut(pattern, station), station.cwd);
    if (paths.length === 0)
      made.error ??= new StageError('output', `nothing matches "${pattern}", which it is to keep`);
    for (const path of paths) {
      const target = isInside(path, station.folder)
        ? path
        : join(station.folder, 'files', isInside(path, station.cwd) ? relative(station.cwd, path) : basename(path));
      mkdirSync(dirname(target), { recursive: true });
      if (target !== path) await copyTree(realpathSync(path), target);
      kept.push(target);
    }
  }
  return kept;
}

/** Gives each entry a name of its own, and moves its output and metrics into files. */
function entryArchiver(tierFolder: string, nightFolder: string): (entry: Yield['entries'][number]) => NightEntry {
  const [names, stems] = [new Map<string, number>(), new Map<string, number>()];
  const unique = (text: string, seen: Map<string, number>, key = text): string => {
    seen.set(key, (seen.get(key) ?? 0) + 1);
    return seen.get(key) === 1 ? text : `${text}~${seen.get(key)}`;
  };
  return ({ output, log: ownLog, ...entry }) => {
    const safe = entry.name.replace(/[^\w.+-]+/g, '_').slice(0, 150);
    const stem = join(tierFolder, 'entries', unique(safe, stems, safe.toLowerCase()));
    const write = (ending: string, content: string): string => {
      mkdirSync(dirname(stem), { recursive: true });
      writeFileSync(stem + ending, content);
      return stem + ending;
    };
    const { metrics = {}, checks: gates = [] } = entry;
    if (Object.keys(metrics).length > 0) write('.metrics.tsv', formatMetricsTable({ metrics, gates }));
    const log = ownLog && existsSync(ownLog) ? ownLog : output && write('.log', `${output}\n`);
    const tail = entry.status === 'failed' && log ? (output ? lastLines(output) : logTail(log)) : undefined;
    return {
      ...entry,
      name: unique(entry.name, names),
      log: log ? relative(nightFolder, log) : undefined,
      logTail: tail || undefined,
    };
  };
}
