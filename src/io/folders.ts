import { existsSync, mkdirSync, readdirSync, renameSync, rmdirSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { InputError } from '../core/errors.js';
import { onUserPath } from './files.js';

export function refuseFolderWithContent(folder: string): void {
  if (existsSync(folder) && onUserPath(folder, () => readdirSync(folder)).length > 0) {
    throw new InputError(`${folder}: this folder has content, which is never overwritten; choose another or empty it`);
  }
}

/** Lets `fill` write into a hidden folder, whose content appears at `folder` only once it has succeeded. */
export async function stageFolder<Result>(folder: string, fill: (staging: string) => Promise<Result>): Promise<Result> {
  refuseFolderWithContent(folder);
  // A folder that exists may be a mount point or someone's working directory, so it is filled and not replaced.
  const fillInPlace = existsSync(folder);
  const unique = `partial-${process.pid}-${process.hrtime.bigint()}`;
  const staging = join(fillInPlace ? folder : dirname(folder), `.${basename(folder)}.${unique}`);
  onUserPath(folder, () => mkdirSync(staging, { recursive: true }));
  try {
    const result = await fill(staging);
    if (fillInPlace) moveUp(staging, folder);
    else onUserPath(folder, () => renameSync(staging, folder));
    return result;
  } catch (error) {
    rmSync(staging, { recursive: true, force: true });
    throw error;
  }
}

function moveUp(staging: string, folder: string): void {
  const names = readdirSync(staging);
  const taken = names.find((name) => existsSync(join(folder, name)));
  if (taken)
    throw new InputError(`${join(folder, taken)}: another program wrote this meanwhile; choose another folder`);
  for (const name of names) renameSync(join(staging, name), join(folder, name));
  rmdirSync(staging);
}
