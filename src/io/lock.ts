// A lock that a dead holder cannot keep. Each taking creates the next numbered file, and only one process can create it.
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { toJson } from './files.js';
import { isRunning, type Owner, thisProcess } from './liveness.js';

const HEARTBEAT_MS = 30_000;
/** A holder that cannot be looked at, as on another machine, counts as dead after this much silence. */
const LONGEST_SILENCE_MS = 600_000;
/** A file without a holder is being written this moment, or its writer died. */
const WRITING_MS = 5000;

export interface Holder extends Owner {
  host: string;
  since: string;
  isReleased?: boolean;
}

export type Taking = { release(): void; deadHolder?: Holder } | { release?: undefined; holder?: Holder };

function lastNumber(folder: string): number {
  return Math.max(
    0,
    ...readdirSync(folder)
      .filter((name) => /^\d+$/.test(name))
      .map(Number),
  );
}

function examine(path: string): { holder?: Holder; isHeld: boolean } {
  const silentMs = Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0);
  let holder: Holder;
  try {
    holder = JSON.parse(readFileSync(path, 'utf8'));
  } catch {
    return { isHeld: silentMs < WRITING_MS };
  }
  if (holder.isReleased) return { isHeld: false };
  const isHere = holder.host === hostname();
  const isCertain = isHere && holder.startTicks !== undefined;
  return { holder, isHeld: (!isHere || isRunning(holder)) && (isCertain || silentMs < LONGEST_SILENCE_MS) };
}

export function takeLock(folder: string): Taking {
  mkdirSync(folder, { recursive: true });
  for (;;) {
    const last = lastNumber(folder);
    const { holder, isHeld } = examine(join(folder, String(last)));
    if (isHeld) return { holder };
    const path = join(folder, String(last + 1));
    const self: Holder = { ...thisProcess(), host: hostname(), since: new Date().toISOString() };
    try {
      writeFileSync(path, toJson(self), { flag: 'wx' });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'EEXIST') continue;
      throw error;
    }
    // Others came and went while this process stood still, and that number was free only because they tidied up.
    if (lastNumber(folder) > last + 1) continue;
    rmSync(join(folder, String(last)), { force: true });
    const quietly = (act: () => void): void => {
      try {
        act();
      } catch {
        // The lock then ends with this process.
      }
    };
    const heartbeat = setInterval(quietly, HEARTBEAT_MS, () => utimesSync(path, new Date(), new Date())).unref();
    return {
      deadHolder: holder,
      release() {
        clearInterval(heartbeat);
        quietly(() => writeFileSync(path, toJson({ ...self, isReleased: true })));
      },
    };
  }
}
