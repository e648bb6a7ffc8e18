import type * as z from 'zod';
import { type KeyPath, validate } from '../core/validate.js';
import { isRecord } from './located.js';
import { unfilled } from './template.js';

/** A number or boolean that would not print as it was typed, such as 3.10, 007 or True. */
export class Spelled {
  readonly value: unknown;
  readonly #text: string;

  private constructor(value: unknown, text: string) {
    this.value = value;
    this.#text = text;
  }

  static keep(value: unknown, text: string): unknown {
    const printsDifferently = (typeof value === 'number' || typeof value === 'boolean') && String(value) !== text;
    return printsDifferently ? new Spelled(value, text) : value;
  }

  toString(): string {
    return this.#text;
  }

  toJSON(): string {
    return this.#text;
  }
}

function replaceSpelled(
  value: unknown,
  choose: (spelled: Spelled, path: KeyPath) => unknown,
  path: KeyPath = [],
): unknown {
  if (value instanceof Spelled) return choose(value, path);
  if (Array.isArray(value)) return value.map((item, index) => replaceSpelled(item, choose, [...path, index]));
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, replaceSpelled(item, choose, [...path, key])]),
  );
}

/** Keeps each spelling wherever the schema takes text, so version 3.10 does not run as 3.1. Elsewhere it is a value. */
export function settleSpellings<Value>(value: Value, schema: z.ZodType): Value {
  let spellings = 0;
  const asText = replaceSpelled(value, (spelled) => {
    spellings++;
    return String(spelled);
  });
  if (spellings === 0) return value;
  const { flaws = [] } = validate(schema, unfilled(asText));
  const refusesText = (path: KeyPath): boolean =>
    flaws.some((flaw) => flaw.path.every((key, depth) => key === path[depth]));
  return replaceSpelled(value, (spelled, path) => (refusesText(path) ? spelled.value : String(spelled))) as Value;
}
