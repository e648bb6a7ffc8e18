// The `metrics.tsv` files that tests write.
import { existsSync, readFileSync, watch } from 'node:fs';
import { basename, dirname } from 'node:path';
import type { Entry } from '../core/entry.js';
import { toFailure } from '../core/errors.js';
import { describeCheck } from '../core/gate.js';
import { readMetricsFile } from './metrics-table.js';
import { Readings } from './readings.js';
import { stampOf } from './tree.js';

/** Notes the files as they are. The returned function lists those that have been written since. */
export function watchFiles(paths: readonly string[]): () => string[] {
  const stamps = new Map(paths.map((path) => [path, stampOf(path)]));
  return () => [...stamps].flatMap(([path, stamp]) => (existsSync(path) && stampOf(path) !== stamp ? path : []));
}

/** Until the returned function is called, notices when a file that was written is then written anew. It lists those. */
export function watchOverwrites(paths: readonly string[]): () => string[] {
  const overwritten = new Set<string>();
  const watchers = paths
    .filter((path) => existsSync(dirname(path)))
    .map((path) => {
      let seen = '';
      const look = (): void => {
        let text = '';
        try {
          text = readFileSync(path, 'latin1');
        } catch {
          // Its removal loses as much.
        }
        if (!text.startsWith(seen)) overwritten.add(path);
        seen = text;
      };
      return watch(dirname(path), (_, name) => name === basename(path) && look()).on('error', () => {});
    });
  return () => {
    for (const watcher of watchers) watcher.close();
    return [...overwritten];
  };
}

/** A floor that it misses fails the entry whatever its exit code, and so does a file that cannot be read. */
export function withMetrics(entry: Entry, paths: readonly string[]): Entry {
  if (paths.length === 0) return entry;
  const readings = new Readings();
  const faults: string[] = [];
  try {
    for (const path of paths) readMetricsFile(path, readings);
  } catch (error) {
    faults.push(toFailure(error).message);
  }
  const { metrics, checks } = readings;
  faults.push(
    ...checks.filter(({ passed }) => !passed).map((check) => describeCheck({ ...check, declaredAt: '' }).trimEnd()),
  );
  const verdict = faults.length > 0 &&
    entry.status !== 'not run' && {
      status: 'failed' as const,
      message: [...faults, ...(entry.status === 'failed' && entry.message ? [entry.message] : [])].join('; '),
    };
  return { ...entry, metrics: Object.fromEntries(metrics), checks, ...verdict };
}
