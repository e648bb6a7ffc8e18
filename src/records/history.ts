// `history.tsv`: a line for each entry and each metric of each night.
import { fstatSync } from 'node:fs';
import { InputError } from '../core/errors.js';
import type { Check } from '../core/gate.js';
import { groupBy } from '../core/group.js';
import { readAt, withFile } from '../io/binary.js';
import type { Moment, Night, NightEntry } from './night.js';

export const HISTORY_HEADER = 'night\tcommit\ttier\tentry\tmetric\tvalue\tmin\tmax\tstatus\n';
/** The metric of an entry's own line. */
export const SECONDS = '(seconds)';
/** The tier of a night's last line. Lines that no such line follows are what a killed writer left, and do not count. */
const WHOLE_NIGHT = '(night)';
const NONE = 'NA';
const COMMIT_DIGITS = 12;
const BLOCK_BYTES = 8 << 20;

/** Text that a spreadsheet would take for a formula gets an apostrophe, as it would there. */
function toCell(text: string): string {
  return text.replace(/\p{Cc}/gu, ' ').replace(/^[=+\-@"']/, "'$&");
}

/** A floor that comes without a sense is on the side that its verdict shows. */
function floorsOf(checks: readonly Check[] = []): (number | string)[] {
  const senseOf = ({ sense, value, floor, passed }: Check): string | undefined =>
    sense ??
    (typeof value !== 'number' || floor === undefined || value === floor
      ? undefined
      : value > floor === passed
        ? 'min'
        : 'max');
  return ['min', 'max'].map((side) => checks.findLast((check) => senseOf(check) === side)?.floor ?? NONE);
}

export function formatHistory({ name, commit, status, wallSeconds, tiers }: Night): string {
  const line = (tier: string, entry: string, metric: string, ...rest: (number | string)[]): string =>
    `${[name, commit?.slice(0, COMMIT_DIGITS) ?? NONE, ...[tier, entry, metric].map(toCell), ...rest].join('\t')}\n`;
  const rounded = (seconds: number | undefined): number | string =>
    seconds === undefined ? NONE : Number(seconds.toFixed(3));
  const lines = tiers.flatMap(({ name: tier, whole, entries, isReportOnly }) =>
    [...entries, whole].flatMap(
      ({ name: entry, status: outcome, seconds, isFlaky, metrics = {}, checks = [] }: NightEntry) => {
        const checksOf = groupBy(checks, ({ metric }) => metric);
        const word =
          isReportOnly && outcome === 'failed' ? 'reported' : isFlaky && outcome === 'passed' ? 'retried' : outcome;
        return [
          line(tier, entry, SECONDS, rounded(seconds), NONE, NONE, word),
          ...Object.entries(metrics).map(([metric, value]) => {
            const own = checksOf.get(metric);
            const verdict = own ? (own.every(({ passed }) => passed) ? 'passed' : 'failed') : NONE;
            return line(tier, entry, metric, typeof value === 'number' ? value : NONE, ...floorsOf(own), verdict);
          }),
        ];
      },
    ),
  );
  return lines.join('') + line(WHOLE_NIGHT, WHOLE_NIGHT, SECONDS, rounded(wallSeconds), NONE, NONE, status);
}

/** One metric of one entry, over the nights that have it. */
export interface Series {
  tier: string;
  entry: string;
  metric: string;
  /** Places in the list of nights. */
  nights: number[];
  /** NaN where there is none. */
  values: number[];
  /** Only for an entry's own line. */
  statuses: string[];
  /** Each time that they changed. NaN where there is none. */
  floors: { night: number; min: number; max: number }[];
}

interface Track extends Series {
  /** Its three cells, as written. */
  key: string;
  /** The cells of its latest floors. */
  floorCells?: string;
  /** The one whose line came next, last time. */
  next?: Track;
}

export class History {
  readonly nights: (Moment & { status: string })[] = [];
  /** The length of the file without what a killed writer left. */
  wholeBytes = 0;
  readonly #tracks = new Map<string, Track>();
  #previous: Track | undefined;
  #lineNumber = 0;
  /** The first cell, with its tab, of the night that is being read. */
  #opening: string | undefined;

  get series(): Series[] {
    return [...this.#tracks.values()].filter(({ tier, nights }) => tier !== WHOLE_NIGHT && nights.length > 0);
  }

  /** Years of nights make a file that is too long for one string, so it is read in blocks of whole nights. */
  read(path: string): this {
    withFile(path, 'r', (descriptor) => {
      const { size } = fstatSync(descriptor);
      for (let blockBytes = BLOCK_BYTES; this.wholeBytes < size; ) {
        const block = Buffer.allocUnsafe(Math.min(blockBytes, size - this.wholeBytes));
        const isLast = readAt(descriptor, block, this.wholeBytes) < blockBytes;
        const closing = block.lastIndexOf(`\t${WHOLE_NIGHT}\t${WHOLE_NIGHT}\t`, block.lastIndexOf('\n'));
        const end = closing < 0 ? 0 : block.indexOf('\n', closing) + 1;
        this.add(block.toString('utf8', 0, end), path);
        this.wholeBytes += end;
        if (isLast) return this.#requireTornNight(block.toString('utf8', end), path);
        if (end === 0) blockBytes *= 2;
      }
    });
    return this;
  }

  /** Takes whole nights. There may be millions of lines, so it cuts out only the cells that it needs. */
  add(text: string, path = 'history.tsv'): void {
    const tabAfter = (from: number): number => text.indexOf('\t', from) + 1;
    for (let start = 0, end = text.indexOf('\n'); end >= 0; start = end + 1, end = text.indexOf('\n', start)) {
      if (this.#lineNumber++ === 0 && /^\ufeff?night\t/.test(text)) continue;
      if (end - start < 2) continue;
      const commitAt = tabAfter(start);
      this.#opening ??= text.slice(start, commitAt);
      if (!text.startsWith(this.#opening, start))
        throw damage(`${path}:${this.#lineNumber}`, 'the lines of a night are not together');
      const keyAt = tabAfter(commitAt);
      const valueAt = tabAfter(tabAfter(tabAfter(keyAt)));
      const minAt = tabAfter(valueAt);
      const maxAt = tabAfter(minAt);
      const statusAt = tabAfter(maxAt);
      if (
        !(
          start < commitAt &&
          commitAt < keyAt &&
          keyAt < valueAt &&
          valueAt < minAt &&
          minAt < maxAt &&
          maxAt < statusAt &&
          statusAt <= end
        )
      )
        throw damage(`${path}:${this.#lineNumber}`, 'this line lacks some of its nine columns');
      const track = this.#trackOf(text.slice(keyAt, valueAt));
      track.nights.push(this.nights.length);
      track.values.push(Number.parseFloat(text.slice(valueAt, minAt)));
      if (track.metric !== SECONDS) {
        const floorCells = text.slice(minAt, statusAt);
        if (floorCells === track.floorCells) continue;
        track.floorCells = detach(floorCells);
        const [min, max] = floorCells.split('\t').map(Number);
        track.floors.push({ night: this.nights.length, min, max });
        continue;
      }
      const status = text.slice(statusAt, end).trimEnd();
      track.statuses.push(status);
      if (track.tier !== WHOLE_NIGHT) continue;
      this.#opening = undefined;
      this.nights.push({
        night: detach(text.slice(start, commitAt - 1)),
        commit: detach(text.slice(commitAt, keyAt - 1)),
        status,
      });
    }
  }

  /** What follows the last whole night will be cut off, so it must be no more than the start of one. */
  #requireTornNight(tail: string, path: string): void {
    const lines = tail
      .replace(/^\ufeff?night\t.*\r?\n/, '')
      .split('\n')
      .slice(0, -1)
      .filter((line) => line.trim());
    const [name] = lines[0]?.split('\t') ?? [];
    if (
      lines.some((line) => !/^\d{4}-/.test(line) || !line.startsWith(`${name}\t`)) ||
      this.nights.some(({ night }) => night === name)
    )
      throw damage(path, 'it does not end as truthgate writes it');
  }

  /** Nights mostly repeat the order of the one before, which spares looking the key up. */
  #trackOf(key: string): Track {
    const expected = this.#previous?.next;
    let track = expected?.key === key ? expected : this.#tracks.get(key);
    if (!track) {
      const [tier, entry, metric] = detach(key)
        .split('\t')
        .map((cell) => cell.replace(/^'/, ''));
      track = {
        key: detach(key),
        tier,
        entry,
        metric,
        nights: [],
        values: [],
        statuses: [],
        floors: [],
      };
      this.#tracks.set(track.key, track);
    }
    if (this.#previous) this.#previous.next = track;
    this.#previous = track;
    return track;
  }
}

function damage(where: string, what: string): InputError {
  return new InputError(`${where}: ${what}; "truthgate history --rebuild" writes the file afresh`);
}

/** A slice would keep its whole block in memory. */
function detach(slice: string): string {
  return Buffer.from(slice).toString();
}
