import type * as z from 'zod';
import { suggest } from '../core/suggest.js';
import { isRecord, type Located } from './located.js';
import type { Problems } from './problems.js';
import { Template } from './template.js';

export const BUILT_IN_NAMES = ['in', 'truth', 'reference', 'needs', 'out', 'here', 'seed', 'threads', 'checkout'];

/** Braces around anything but a dotted name, as in JSON or awk, are plain text. */
const NAME = String.raw`[A-Za-z_][\w-]*(?:\.[\w+-]+)*`;
const TOKEN = new RegExp(String.raw`\$\{[^{}]*\}|\{\{|\}\}|\{(${NAME})\}`, 'g');
const WHOLE_VALUE = new RegExp(String.raw`^\{(${NAME})\}$`);
const KNOWN_AT_RUN_TIME = /^(out$|(in|truth|reference|needs)\.)/;

/** Told of each run-time placeholder. Without one, they are not allowed. */
export type Defer = (name: string, where: Located) => void;

/** What placeholders stand for in one cell of one experiment. */
export class Scope {
  readonly problems: Problems;
  readonly #values: ReadonlyMap<string, unknown>;
  readonly #matrix: ReadonlyMap<string, Located>;

  constructor(problems: Problems, values: ReadonlyMap<string, unknown>, matrix: ReadonlyMap<string, Located>) {
    this.problems = problems;
    this.#values = values;
    this.#matrix = matrix;
  }

  with(values: Record<string, unknown>): Scope {
    return new Scope(this.problems, new Map([...this.#values, ...Object.entries(values)]), this.#matrix);
  }

  /** The matrix value that a whole-value placeholder names, or else the value itself. */
  follow(where: Located): Located {
    const name = typeof where.value === 'string' && WHOLE_VALUE.exec(where.value)?.[1];
    return (name && this.#fromMatrix(name)) || where;
  }

  /** Expands and validates a setting. Gives nothing if it is absent or wrong. */
  parse<Schema extends z.ZodType>(where: Located, schema: Schema): z.output<Schema> | undefined {
    if (where.value === undefined) return undefined;
    const reportsBefore = this.problems.reports;
    const value = this.expand(where);
    return this.problems.reports > reportsBefore ? undefined : this.problems.parse(where, schema, value);
  }

  /** The value with its placeholders replaced. One that is the whole value keeps its type. */
  expand(where: Located, defer?: Defer): unknown {
    const { value } = where;
    if (typeof value === 'string') return this.#expandText(value, where, defer);
    if (isRecord(value))
      return Object.fromEntries(where.children().map((child) => [child.key, this.expand(child, defer)]));
    if (!Array.isArray(value)) return value;
    return where.children().flatMap((item) => {
      const expanded = this.expand(item, defer);
      return typeof item.value === 'string' ? expanded : [expanded];
    });
  }

  #expandText(text: string, where: Located, defer?: Defer): unknown {
    if (!text.includes('{')) return text;
    const whole = WHOLE_VALUE.exec(text)?.[1];
    if (whole) return this.#lookUp(whole, where, defer);
    const parts: Template['parts'][number][] = [];
    let consumed = 0;
    let openEscapes = 0;
    for (const { 0: token, 1: name, index } of text.matchAll(TOKEN)) {
      parts.push(text.slice(consumed, index));
      consumed = index + token.length;
      if (name) {
        parts.push(...this.#asParts(name, where, defer));
      } else if (token === '{{' || (token === '}}' && openEscapes > 0)) {
        // "}}" is only an escape after "{{", so that nested JSON survives.
        openEscapes += token === '{{' ? 1 : -1;
        parts.push(token[0]);
      } else {
        parts.push(token);
      }
    }
    parts.push(text.slice(consumed));
    return parts.every((part) => typeof part === 'string') ? parts.join('') : new Template(parts);
  }

  #asParts(name: string, where: Located, defer?: Defer): Template['parts'] {
    const value = this.#lookUp(name, where, defer);
    if (value instanceof Template) return value.parts;
    if (Array.isArray(value) || isRecord(value))
      this.problems.add(where, `{${name}} is a list or a map, so it cannot be part of a text`);
    return [String(value)];
  }

  #lookUp(name: string, where: Located, defer?: Defer): unknown {
    if (name === 'here') return where.here;
    if (this.#values.has(name)) return this.#values.get(name);
    const fromMatrix = this.#fromMatrix(name);
    // Matrix values cannot name each other, so expansion always ends.
    if (fromMatrix) return new Scope(this.problems, this.#values, new Map()).expand(fromMatrix, defer);
    if (KNOWN_AT_RUN_TIME.test(name)) {
      if (!defer) return this.problems.add(where, `{${name}} can only be used in the parameters of a component`);
      defer(name, where);
      return new Template([{ name }]);
    }
    const matrixNames = [...this.#matrix].flatMap(([key, value]) => [
      key,
      ...value.children().map((child) => `${key}.${child.key}`),
    ]);
    const hint = suggest(name, [...matrixNames, ...this.#values.keys(), 'here', 'out']);
    return this.problems.add(where, `unknown placeholder {${name}}${hint} (write {{${name}}} for the text itself)`);
  }

  #fromMatrix(name: string): Located | undefined {
    const [key, ...fields] = name.split('.');
    const found = this.#matrix.get(key)?.at(...fields);
    return found?.value === undefined ? undefined : found;
  }
}
