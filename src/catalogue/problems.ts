import type * as z from 'zod';
import { InputError } from '../core/errors.js';
import { suggest } from '../core/suggest.js';
import { validate } from '../core/validate.js';
import { isRecord, Located, type Place } from './located.js';
import { settleSpellings } from './spelling.js';

/** A problem on the command line has no place. */
export interface Problem extends Partial<Place> {
  message: string;
}

function describe({ file, line, column, message }: Problem): string {
  return file ? `${file}:${line}:${column}: ${message}` : message;
}

/** Everything wrong with a catalogue, in reading order. */
export class CatalogueError extends InputError {
  override name = 'CatalogueError';
  readonly problems: Problem[];

  constructor(problems: Problem[], subject = 'the catalogue') {
    const count = problems.length === 1 ? '1 problem' : `${problems.length} problems`;
    super([`${count} in ${subject}; nothing was run`, ...problems.map(describe)].join('\n'));
    this.problems = problems;
  }
}

/** Collects problems so that all are shown at once. The cells of a matrix repeat theirs; each is kept once. */
export class Problems {
  readonly #found = new Map<string, Problem>();
  /** Counts repeats too, so a change in it tells that something just went wrong. */
  reports = 0;

  add(where: Located | Place | undefined, message: string): undefined {
    this.reports++;
    const problem = { ...(where instanceof Located ? where.place() : where), message };
    this.#found.set(describe(problem), problem);
  }

  /** Validates `value`, which is the located value itself unless placeholders were filled in. */
  parse<Schema extends z.ZodType>(where: Located, schema: Schema, value = where.value): z.output<Schema> | undefined {
    const result = validate(schema, settleSpellings(value, schema));
    for (const { path, message } of result.flaws ?? []) this.add(where.at(...path), `${where.key}: ${message}`);
    return result.value;
  }

  /** Reports keys outside `allowed`, and returns whether the value is a map at all. */
  expectMap(where: Located, what: string, allowed?: readonly string[]): boolean {
    if (!isRecord(where.value)) return this.add(where, `${what} must be a map of keys and values`) ?? false;
    for (const child of where.children()) {
      if (allowed?.includes(child.key) === false)
        this.add(child, `unknown key "${child.key}"${suggest(child.key, allowed)}`);
    }
    return true;
  }

  /** The entries of a map that may be left out. */
  entries(where: Located): Located[] {
    return where.value !== undefined && this.expectMap(where, `"${where.key}"`) ? where.children() : [];
  }

  /** The items of a list that may be left out. */
  items(where: Located): Located[] {
    if (Array.isArray(where.value)) return where.children();
    if (where.value !== undefined) this.add(where, `"${where.key}" must be a list; start each item with "- "`);
    return [];
  }

  throwIfAny(subject?: string): void {
    if (this.#found.size === 0) return;
    const inReadingOrder = (a: Problem, b: Problem): number =>
      (a.file ?? '').localeCompare(b.file ?? '') || (a.line ?? 0) - (b.line ?? 0) || (a.column ?? 0) - (b.column ?? 0);
    throw new CatalogueError([...this.#found.values()].sort(inReadingOrder), subject);
  }
}
