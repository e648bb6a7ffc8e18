// A folder of entries that many processes share without a lock. An entry appears and goes by one rename, so nobody sees
// half of one, and a reader that loses a race with a removal finds it missing.
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Environment } from '../core/variables.js';
import { toJson } from './files.js';
import { readStagingName, stagingName } from './folders.js';

const RECORD_FILE = 'entry.json';
/** Nothing with another name is ever removed, in case the cache was pointed at a folder of the user's. */
const KEY = /^[0-9a-f]{64}$/;
/** After this, the unfinished work of another machine counts as abandoned. */
const ABANDONED_AFTER_MS = 86_400_000;

export function cacheFolder(env: Environment): string {
  return resolve(
    env.TRUTHGATE_CACHE || join(env.XDG_CACHE_HOME || env.LOCALAPPDATA || join(homedir(), '.cache'), 'truthgate'),
  );
}

export interface Shelved<Entry> {
  key: string;
  usedAtMs: number;
  entry: Entry;
}

export class Shelf<Entry> {
  readonly folder: string;

  constructor(folder: string) {
    this.folder = folder;
  }

  path(key: string, ...inside: string[]): string {
    return join(this.folder, key, ...inside);
  }

  /** An entry that is missing and one that is damaged are the same to a cache. */
  read(key: string): Shelved<Entry> | undefined {
    const path = this.path(key, RECORD_FILE);
    try {
      return { key, usedAtMs: statSync(path).mtimeMs, entry: JSON.parse(readFileSync(path, 'utf8')) };
    } catch {
      return undefined;
    }
  }

  /** Least recently used first. */
  list(): Shelved<Entry>[] {
    const entries = this.#names().flatMap((name) => (KEY.test(name) && this.read(name)) || []);
    return entries.sort((a, b) => a.usedAtMs - b.usedAtMs);
  }

  markUsed(key: string): void {
    try {
      utimesSync(this.path(key, RECORD_FILE), new Date(), new Date());
    } catch {
      // A cache that is read-only still serves.
    }
  }

  /** A new folder in which to prepare an entry. */
  begin(key: string): string {
    const staging = this.path(stagingName(key));
    mkdirSync(staging, { recursive: true });
    return staging;
  }

  /** Makes a prepared folder the entry, in place of any earlier one. */
  publish(key: string, staging: string, entry: Entry): void {
    writeFileSync(join(staging, RECORD_FILE), toJson(entry));
    this.remove(key);
    // Another process has just published the same.
    if (!this.take(staging, this.path(key))) rmSync(staging, { recursive: true, force: true });
  }

  /** Renames, and returns false if another process got to either name first. */
  take(from: string, to: string): boolean {
    try {
      renameSync(from, to);
      return true;
    } catch (error) {
      if (existsSync(from) && !existsSync(to)) throw error;
      return false;
    }
  }

  remove(key: string, name = key): void {
    const doomed = this.path(stagingName(`${key}-removed`));
    if (this.take(this.path(name), doomed)) rmSync(doomed, { recursive: true, force: true });
  }

  /** The folders in which entries are, or were, being prepared. */
  unfinished(): { name: string; key: string; ownerRuns?: boolean }[] {
    return this.#names().flatMap((name) => {
      const { target = '', ownerRuns } = readStagingName(name) ?? {};
      return KEY.test(target.replace(/-\w+$/, '')) ? { name, key: target, ownerRuns } : [];
    });
  }

  /** Removes what killed processes left. */
  sweep(): void {
    for (const { name, key, ownerRuns } of this.unfinished()) {
      const ageMs = Date.now() - (statSync(this.path(name), { throwIfNoEntry: false })?.mtimeMs ?? 0);
      if (!(ownerRuns ?? ageMs < ABANDONED_AFTER_MS)) this.remove(key.slice(0, 64), name);
    }
  }

  /** Work in progress is left to its owners. */
  clear(): void {
    for (const name of this.#names()) if (KEY.test(name)) this.remove(name);
    this.sweep();
  }

  #names(): string[] {
    return existsSync(this.folder) ? readdirSync(this.folder) : [];
  }
}
