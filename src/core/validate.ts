import * as z from 'zod';
import { InputError } from './errors.js';
import { suggest } from './suggest.js';

export type KeyPath = readonly (string | number)[];

/** One thing wrong with a value, and where in it. */
export interface Flaw {
  path: KeyPath;
  message: string;
}

export type Validated<Value> = { value: Value; flaws?: undefined } | { value?: undefined; flaws: Flaw[] };

/** Checks a value against a schema, with messages for someone who typed it. `noun` is what top-level keys are called. */
export function validate<Schema extends z.ZodType>(
  schema: Schema,
  input: unknown,
  noun = 'key',
): Validated<z.output<Schema>> {
  // Compiling each schema to a function costs more than the few values it would check.
  const result = schema.safeParse(input, { jitless: true, reportInput: true });
  if (result.success) return { value: result.data };
  return { flaws: result.error.issues.flatMap((issue) => explain(issue, [], schema, noun)) };
}

/** Parameters passed by a caller rather than a catalogue, with defaults filled in. */
export function parseParameters<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const { value, flaws } = validate(schema, input, 'parameter');
  if (flaws) throw new InputError(flaws.map((flaw) => flaw.message).join('\n'));
  return value;
}

function explain(issue: z.core.$ZodIssue, parent: KeyPath, root: z.ZodType, noun: string): Flaw[] {
  const path = [...parent, ...(issue.path as KeyPath)];
  const name = path.join('.');
  if (issue.code === 'unrecognized_keys') {
    return issue.keys.map((key) => ({
      path: [...path, key],
      message: `unknown ${path.length ? 'key' : noun} "${key}"${suggest(key, keysAt(root, path))}`,
    }));
  }
  if (issue.code === 'invalid_union') {
    // When the value has the right shape for just one alternative, that one's complaints are the useful ones.
    const fitting = issue.errors.filter((issues) => !issues.some(isWrongType));
    if (fitting.length === 1) return fitting[0].flatMap((inner) => explain(inner, path, root, noun));
  }
  let message = issue.message
    .replace(/^Invalid (input|option): /, '')
    .replace(/^[A-Z]/, (first) => first.toLowerCase());
  if (issue.code === 'invalid_key') message = issue.issues[0].message;
  if (issue.input === undefined && /^(expected|invalid)/.test(message))
    return [{ path, message: `"${name}" is required` }];
  if (issue.code === 'invalid_value' && typeof issue.input === 'string') {
    message = `"${issue.input}" is not allowed${suggest(issue.input, issue.values.map(String))}`;
  }
  return [{ path, message: name ? `${name}: ${message}` : message }];
}

function isWrongType(issue: z.core.$ZodIssue): boolean {
  return issue.path.length === 0 && (issue.code === 'invalid_type' || issue.code === 'invalid_union');
}

/** The keys that the schema allows in the map at `path`. */
function keysAt(schema: z.core.$ZodType | undefined, path: KeyPath): string[] {
  const [key, ...rest] = path;
  if (schema instanceof z.ZodObject) return path.length ? keysAt(schema.shape[key], rest) : Object.keys(schema.shape);
  if (schema instanceof z.ZodArray) return keysAt(schema.element, rest);
  if (schema instanceof z.ZodRecord) return keysAt(schema.valueType, rest);
  if (schema instanceof z.ZodUnion) return schema.options.flatMap((option) => keysAt(option, path));
  if (schema instanceof z.ZodPipe) return keysAt(schema.in, path);
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault) return keysAt(schema.unwrap(), path);
  return [];
}
