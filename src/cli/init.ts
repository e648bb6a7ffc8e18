import { constants, copyFileSync, existsSync, mkdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { InputError } from '../core/errors.js';
import { findKit, type Kit } from '../core/registry.js';
import { quoteCommand } from '../execute/programs.js';
import { onUserPath, packageFile } from '../io/files.js';
import { printResult } from './terminal.js';

export function init(kits: readonly Kit[], name: string, { dir, json }: { dir: string; json?: boolean }): void {
  const { starter } = findKit(kits, name);
  const files = starter.map((file) => join(dir, basename(file)));
  const taken = files.find(existsSync);
  if (taken) throw new InputError(`${taken} already exists, so nothing was written; choose another folder with --dir`);
  onUserPath(dir, () => {
    mkdirSync(dir, { recursive: true });
    for (const [index, file] of starter.entries())
      copyFileSync(packageFile(`examples/${file}`), files[index], constants.COPYFILE_EXCL);
  });
  const next = quoteCommand(['truthgate', 'run', ...(dir === 'experiments' ? [] : ['--dir', dir])]);
  printResult(json, { files }, () => `Wrote ${files.join(', ')}\nNext: ${next}\n`);
}
