import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join, relative, sep } from 'node:path';
import { walk } from '../io/tree.js';
import { type Archive, dateOf, localDate } from './archive.js';
import type { Config } from './config.js';

const MOST_KEPT_BYTES = 64 << 10;
const RECORD = /^(summary\.(md|json)|(night|run|result)\.json|report\.html|(.*\.)?metrics\.tsv)$/;
export const PRUNED_FILE = 'pruned.txt';

/** From nights that are past the rule, deletes the outputs of stages, kept files, and all else that is large and no record. */
export function prune(archive: Archive, rule: Config['retention']): void {
  if (!rule) return;
  const names = archive.names();
  const firstKeptDate = rule.days ? localDate(new Date(Date.now() - rule.days * 86_400_000)) : '9';
  const unpruned = archive.read(names.filter((name) => !existsSync(join(archive.folder, name, PRUNED_FILE))));
  // A night that ran no tier has nothing to take the place of an older one's files.
  const firstKept = unpruned
    .filter(({ tiers }) => tiers.some(({ entries }) => entries.length > 0))
    .at(-(rule.nights ?? 1));
  for (const { name } of firstKept ? unpruned.slice(0, unpruned.indexOf(firstKept)) : []) {
    if (dateOf(name) >= firstKeptDate) continue;
    const folder = join(archive.folder, name);
    for (const { path, stats } of [...walk(folder)]) {
      const parts = relative(folder, path).split(sep);
      const isOutput =
        parts[1] === 'files' ||
        (parts[1] === 'run' && parts.slice(3, -1).some((part) => /^(out|(reference-)?work)$/.test(part)));
      if (!stats.isDirectory() && (isOutput || stats.size > MOST_KEPT_BYTES) && !RECORD.test(basename(path)))
        rmSync(path, { force: true });
    }
    writeFileSync(
      join(folder, PRUNED_FILE),
      'The retention rule has deleted the outputs and the large logs of this night.\n',
    );
  }
}
