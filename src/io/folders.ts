import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmdirSync, rmSync } from 'node:fs';
import { hostname, tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { InputError, StageError } from '../core/errors.js';
import { onUserPath } from './files.js';
import { isRunning } from './liveness.js';

const STAGING = /^\.(?<target>.*)\.partial-(?<pid>\d+)-\d+@(?<host>.*)$/;
/** An error that has crossed from another thread keeps only its message. */
const NO_ROOM = /^(?:ENOSPC|EDQUOT|EFBIG): ([^,]*)/;

/** A hidden name for work in progress on `target`, which says whose work it is. */
export function stagingName(target: string): string {
  return `.${target}.partial-${process.pid}-${process.hrtime.bigint()}@${hostname()}`;
}

/** What a staging name says. Only its own machine can tell whether the owner is still running. */
export function readStagingName(name: string): { target: string; ownerRuns?: boolean } | undefined {
  const { target, pid, host } = STAGING.exec(name)?.groups ?? {};
  return pid ? { target, ownerRuns: host === hostname() ? isRunning({ pid: Number(pid) }) : undefined } : undefined;
}

export async function withTemporaryFolder<Result>(work: (folder: string) => Promise<Result>): Promise<Result> {
  const folder = mkdtempSync(join(tmpdir(), 'truthgate-'));
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

export function refuseFolderWithContent(folder: string): void {
  if (existsSync(folder) && onUserPath(folder, () => readdirSync(folder)).some((name) => !STAGING.test(name))) {
    throw new InputError(`${folder}: this folder has content, which is never overwritten; choose another or empty it`);
  }
}

/** Lets `fill` write into a hidden folder, whose content appears at `folder` only once it has succeeded. */
export async function stageFolder<Result>(folder: string, fill: (staging: string) => Promise<Result>): Promise<Result> {
  refuseFolderWithContent(folder);
  // A folder that exists may be a mount point or someone's working directory, so it is filled and not replaced.
  const fillInPlace = existsSync(folder);
  const staging = join(fillInPlace ? folder : dirname(folder), stagingName(basename(folder)));
  onUserPath(folder, () => mkdirSync(staging, { recursive: true }));
  try {
    removeAbandoned(dirname(staging), basename(folder));
    const result = await fill(staging);
    if (fillInPlace) moveUp(staging, folder);
    else onUserPath(folder, () => renameSync(staging, folder));
    return result;
  } catch (error) {
    rmSync(staging, { recursive: true, force: true });
    const cause = NO_ROOM.exec((error as Error).message)?.[1];
    throw cause
      ? new StageError('output', `${folder}: ${cause}; nothing was kept, so make room and run it again`)
      : error;
  }
}

/** A killed run leaves its hidden folder. */
function removeAbandoned(parent: string, wanted: string): void {
  for (const name of readdirSync(parent)) {
    const { target, ownerRuns } = readStagingName(name) ?? {};
    if (target === wanted && ownerRuns === false) rmSync(join(parent, name), { recursive: true, force: true });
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
