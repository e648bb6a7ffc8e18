// The folders of the nights, and the history that is made from them.
import { existsSync, fsyncSync, ftruncateSync, mkdirSync, readdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, toFailure } from '../core/errors.js';
import { groupBy } from '../core/group.js';
import { withFile } from '../io/binary.js';
import { toJson, writeAtomically } from '../io/files.js';
import { lastBytes } from '../io/log.js';
import { formatHistory, HISTORY_HEADER, History } from '../records/history.js';
import { NIGHT_FILE, type Night } from '../records/night.js';
import { readNight } from '../records/read.js';
import { formatNight } from '../report/night.js';

const NIGHT_NAME = /^\d{4}-\d\d-\d\d_\w+$/;
const COMMIT_DIGITS = 10;
const RECENT_BYTES = 32 << 20;

export function dateOf(name: string): string {
  return name.slice(0, 10);
}

/** In the machine's time zone, as its schedule is. */
export function localDate(time: Date): string {
  return new Date(time.getTime() - 60_000 * time.getTimezoneOffset()).toISOString().slice(0, 10);
}

export class Archive {
  readonly folder: string;
  readonly historyFile: string;
  /** About nights whose records could not be read. */
  readonly warnings = new Set<string>();

  constructor(folder: string) {
    this.folder = folder;
    this.historyFile = join(folder, 'history.tsv');
  }

  /** By date. The nights of one date are in no order. */
  names(): string[] {
    return existsSync(this.folder)
      ? readdirSync(this.folder)
          .filter((name) => NIGHT_NAME.test(name) && existsSync(join(this.folder, name, NIGHT_FILE)))
          .sort()
      : [];
  }

  /** Oldest first. */
  read(names: readonly string[]): Night[] {
    const nights = names.flatMap((name) => {
      try {
        return { ...readNight(join(this.folder, name)), name };
      } catch (error) {
        this.warnings.add(toFailure(error).message);
        return [];
      }
    });
    return nights.sort((a, b) => a.startedAt.localeCompare(b.startedAt));
  }

  /** Those of the last two dates that have any. */
  latest(): Night[] {
    const names = this.names();
    const dates = [...new Set(names.map(dateOf))].slice(-2);
    return this.read(names.filter((name) => dates.includes(dateOf(name))));
  }

  /** Makes the folder `DATE_COMMIT`, numbered if that is taken. */
  claim(startedAt: Date, commit = 'unknown'): string {
    const stem = `${localDate(startedAt)}_${commit.slice(0, COMMIT_DIGITS)}`;
    // The history may know a night whose folder has been deleted.
    const known = existsSync(this.historyFile) ? lastBytes(this.historyFile, RECENT_BYTES) : '';
    let name = stem;
    for (let number = 2; existsSync(join(this.folder, name)) || known.includes(`\n${name}\t`); number++)
      name = `${stem}_${number}`;
    mkdirSync(join(this.folder, name));
    return name;
  }

  save(night: Night): void {
    writeAtomically(join(this.folder, night.name, NIGHT_FILE), toJson(night), { durable: true });
    writeAtomically(join(this.folder, night.name, 'summary.md'), formatNight(night), { durable: true });
  }

  /** The file, with the nights that have ended but have not reached it. It writes nothing. `also` counts whatever its date. */
  load(also?: string): { history: History; lacking: string } {
    const history = existsSync(this.historyFile) ? new History().read(this.historyFile) : new History();
    const known = new Set(history.nights.map(({ night }) => night));
    const lastDate = dateOf(history.nights.at(-1)?.night ?? '');
    const nights = this.read(
      this.names().filter((name) => !known.has(name) && (dateOf(name) >= lastDate || name === also)),
    );
    const lacking = nights
      .filter(({ hasEnded }) => hasEnded)
      .map(formatHistory)
      .join('');
    history.add(lacking);
    return { history, lacking };
  }

  /** Brings the file up to date, after cutting off what a killed writer left. The caller holds the lock. */
  update(tonight: string): History {
    let loaded: ReturnType<Archive['load']>;
    try {
      loaded = this.load(tonight);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      this.warnings.add(
        `${error.message.split(';')[0]}; it was rebuilt from the folders, and the old file is ${this.rebuild().keptAs}`,
      );
      loaded = this.load(tonight);
    }
    const { history, lacking } = loaded;
    withFile(this.historyFile, 'a', (descriptor) => {
      ftruncateSync(descriptor, history.wholeBytes);
      writeFileSync(descriptor, (history.wholeBytes === 0 ? HISTORY_HEADER : '') + lacking);
      fsyncSync(descriptor);
    });
    return history;
  }

  /** Writes the file afresh from the folders. The old one is kept, since it may hold nights whose folders are gone. */
  rebuild(): { nights: number; keptAs?: string } {
    const partial = `${this.historyFile}.partial`;
    const dates = groupBy(this.names(), dateOf);
    let nights = 0;
    withFile(partial, 'w', (descriptor) => {
      writeFileSync(descriptor, HISTORY_HEADER);
      for (const names of dates.values()) {
        for (const night of this.read(names).filter(({ hasEnded }) => hasEnded)) {
          writeFileSync(descriptor, formatHistory(night));
          nights++;
        }
      }
      fsyncSync(descriptor);
    });
    const keptAs = existsSync(this.historyFile)
      ? join(this.folder, `history-before-${new Date().toISOString().replace(/[:.]/g, '-')}.tsv`)
      : undefined;
    if (keptAs) renameSync(this.historyFile, keptAs);
    renameSync(partial, this.historyFile);
    return { nights, keptAs };
  }
}
