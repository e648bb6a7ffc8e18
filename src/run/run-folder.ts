import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { onUserPath, toJson, writeAtomically } from '../io/files.js';
import { refuseFolderWithContent } from '../io/folders.js';
import { formatMetricsTable } from '../records/metrics-table.js';
import { type ExperimentResult, FORMAT_VERSION, type Summary } from '../records/results.js';
import { formatJunit } from '../report/junit.js';
import { formatMarkdown } from '../report/markdown.js';

export const DEFAULT_PARENT = 'truthgate-runs';

export function defaultFolder(startedAt: string, parent = DEFAULT_PARENT): string {
  const isNew = onUserPath(parent, () => mkdirSync(parent, { recursive: true }));
  // Otherwise the first run would make every later one record a dirty checkout.
  if (isNew || parent === DEFAULT_PARENT) writeFileSync(join(parent, '.gitignore'), '*\n');
  return join(parent, startedAt.replace(/[:.]/g, '-'));
}

/** The newest of the runs that were given no folder. */
export function latestRunFolder(): string | undefined {
  const names = existsSync(DEFAULT_PARENT) ? readdirSync(DEFAULT_PARENT).sort() : [];
  return names.map((name) => join(DEFAULT_PARENT, name)).findLast((folder) => existsSync(join(folder, 'run.json')));
}

/** Takes a new or empty folder for this run alone, by writing its first record. Returns the absolute path. */
export function claimRunFolder(
  requested: string | undefined,
  record: { startedAt: string },
  name = 'run.json',
): string {
  const folder = requested ?? defaultFolder(record.startedAt);
  refuseFolderWithContent(folder);
  onUserPath(folder, () => {
    mkdirSync(folder, { recursive: true });
    // Exclusive creation decides between two runs that found the folder empty at the same moment.
    writeFileSync(join(folder, name), toJson(record), { flag: 'wx' });
  });
  return resolve(folder);
}

export function writeResult(runFolder: string, id: string, result: ExperimentResult): void {
  writeAtomically(join(runFolder, id, 'metrics.tsv'), formatMetricsTable(result));
  writeAtomically(join(runFolder, id, 'result.json'), toJson({ formatVersion: FORMAT_VERSION, id, ...result }));
}

export function writeSummaries(runFolder: string, summary: Summary): void {
  writeAtomically(join(runFolder, 'summary.json'), toJson(summary), { durable: true });
  writeAtomically(join(runFolder, 'summary.md'), formatMarkdown(summary));
  writeAtomically(join(runFolder, 'junit.xml'), formatJunit(summary));
}
