// The files and folders that a stage's parameters name. They are a safety net under what it declares as its source.
import { statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { isAbsolute, resolve } from 'node:path';
import type { Stage } from '../catalogue/plan.js';
import { unfilled } from '../catalogue/template.js';
import type { Environment } from '../core/variables.js';
import { isInside } from '../io/files.js';
import { hashPaths, hashText } from '../io/hash.js';
import { walk } from '../io/tree.js';

/** A larger folder is an installation or a whole disk, and is not the stage's data. */
const MOST_FOLDER_ENTRIES = 20_000;

function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return value && typeof value === 'object' ? Object.values(value).flatMap(textsIn) : [];
}

/** A file by its content, and a folder by its listing. Anything else, or nothing, is empty. */
export async function fingerprint(path: string, signal: AbortSignal): Promise<string> {
  try {
    const stats = statSync(path);
    if (!stats.isDirectory()) return stats.isFile() ? await hashPaths(path, signal) : '';
    const listing: string[] = [];
    for (const entry of walk(path))
      if (
        entry.stats.isFile() &&
        listing.push(`${entry.path} ${entry.stats.size} ${entry.stats.mtimeMs}`) > MOST_FOLDER_ENTRIES
      )
        return '';
    return hashText(listing.sort().join('\n'));
  } catch {
    signal.throwIfAborted();
    return '';
  }
}

/** The fingerprint of each path, whole or inside a text. One that is absent counts too, since it may appear. */
export async function fingerprintNamed(
  { parameters, origins }: Stage,
  env: Environment,
  runFolder: string,
  signal: AbortSignal,
): Promise<Record<string, string>> {
  const named: Record<string, string> = {};
  const neverStill = [runFolder, tmpdir(), ...Object.values(origins)];
  for (const [key, value] of Object.entries(parameters)) {
    const words = textsIn(unfilled(value))
      .map((text) =>
        text.replace(/\$\{(\w+)\}|\$(\w+)/g, (whole, braced, bare) =>
          isAbsolute(env[braced ?? bare] ?? '') ? String(env[braced ?? bare]) : whole,
        ),
      )
      .flatMap((text) => [
        text,
        text.slice(text.indexOf('=') + 1),
        ...text.split(/["']/),
        ...text.split(/[\s"'=;,<>|()]+/),
      ]);
    for (const word of new Set(words)) {
      // A glob stands for its folder.
      const path = resolve(origins[key], word.replace(/[^/]*[*?].*/, ''));
      if (/^\/(dev|proc|sys)\b/.test(path) || neverStill.some((folder) => isInside(folder, path))) continue;
      const print = await fingerprint(path, signal);
      // An absent path is stored as text, and so only if it holds nothing else, such as a secret.
      if (print || (isAbsolute(word) && !/[\s=]/.test(word))) named[path] = print;
    }
  }
  return named;
}
