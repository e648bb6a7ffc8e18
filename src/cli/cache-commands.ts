import { count, formatBytes } from '../core/words.js';
import { downloadShelf, unfinishedBytes } from '../download/downloads.js';
import { onUserPath } from '../io/files.js';
import { cacheFolder } from '../io/shelf.js';
import { formatColumns } from '../report/columns.js';
import { StageCache } from '../run/stage-cache.js';
import { printResult } from './terminal.js';

function contents(): { kind: 'stage' | 'download'; key: string; bytes: number; usedAt: string; name: string }[] {
  const usedAt = (ms: number): string => new Date(ms).toISOString();
  return [
    ...new StageCache(process.env).entries
      .list()
      .map(({ key, usedAtMs, entry: { madeBy, component, bytes, outcome } }) => ({
        kind: 'stage' as const,
        key,
        bytes,
        usedAt: usedAt(usedAtMs),
        name: `${madeBy} (${component}${'refusal' in outcome ? ', refused' : ''})`,
      })),
    ...downloadShelf(process.env)
      .list()
      .map(({ key, usedAtMs, entry }) => ({
        kind: 'download' as const,
        key,
        usedAt: usedAt(usedAtMs),
        name: entry.url,
        ...entry,
      })),
    ...unfinishedBytes(downloadShelf(process.env)).map((bytes) => ({
      kind: 'download' as const,
      key: '',
      bytes,
      usedAt: usedAt(Date.now()),
      name: '(unfinished)',
    })),
  ];
}

function tally(entries: ReturnType<typeof contents>): string {
  const parts = (['stage', 'download'] as const).map((kind) => {
    const own = entries.filter((entry) => entry.kind === kind);
    return `${count(own.length, kind)} (${formatBytes(own.reduce((sum, { bytes }) => sum + bytes, 0))})`;
  });
  return parts.join(' and ');
}

export function describeCache(): string {
  const folder = cacheFolder(process.env);
  return `${folder} holds ${tally(onUserPath(folder, contents))}; stages are capped at ${formatBytes(new StageCache(process.env).mostBytes)}`;
}

export function list({ json }: { json?: boolean }): void {
  const folder = cacheFolder(process.env);
  const entries = onUserPath(folder, contents);
  printResult(json, { folder, entries }, () => {
    const rows = entries.map(({ kind, bytes, usedAt, name }) => [
      kind,
      formatBytes(bytes),
      `${usedAt.slice(0, 16)}Z`,
      name,
    ]);
    return `${formatColumns(rows)}${describeCache()}\n`;
  });
}

export function clear(part: 'stages' | 'downloads' | undefined, { json }: { json?: boolean }): void {
  const folder = cacheFolder(process.env);
  const { entries, lastRuns } = new StageCache(process.env);
  const removed = onUserPath(folder, () => {
    const going = contents().filter(({ kind }) => !part || part === `${kind}s`);
    if (part !== 'downloads') for (const shelf of [entries, lastRuns]) shelf.clear();
    if (part !== 'stages') downloadShelf(process.env).clear();
    return going;
  });
  printResult(json, { folder, removed }, () => `Removed ${tally(removed)} from ${folder}\n`);
}
