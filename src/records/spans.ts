import { statSync } from 'node:fs';
import * as z from 'zod';
import { StageError } from '../core/errors.js';
import type { Span } from '../core/span.js';
import { validate } from '../core/validate.js';
import { readText } from '../io/files.js';

export const SPANS_FILE = 'spans.jsonl';

/** Some hundreds of thousands of calls. */
const MOST_BYTES = 32 << 20;

const amount = z.number().min(0);
const optional = amount.nullish().transform((value) => value ?? undefined);
const spanSchema = z.strictObject({
  name: z
    .string()
    .trim()
    .regex(/^[^\p{Cc}"]+$/u, 'a name is one line without quotes'),
  wall_s: amount,
  start_s: optional,
  cpu_s: optional,
  peak_mib: optional,
  allocated_bytes: optional,
  busy_s: optional,
  threads: optional,
});

/** The spans that a program wrote, if it wrote any. */
export function readSpans(path: string): Span[] {
  const size = statSync(path, { throwIfNoEntry: false })?.size;
  if (!size) return [];
  if (size > MOST_BYTES)
    throw new StageError('metrics', `${path}: over ${MOST_BYTES >> 20} MiB of spans; report coarser ones`);
  return readText(path)
    .split('\n')
    .flatMap((line, index) => {
      if (!line.trim()) return [];
      const refuse = (why: string): StageError => new StageError('metrics', `${path}:${index + 1}: ${why}`);
      let parsed: unknown;
      try {
        parsed = JSON.parse(line);
      } catch {
        throw refuse('expected one JSON object a line, such as {"name": "fit", "wall_s": 1.5}');
      }
      const { value, flaws } = validate(spanSchema, parsed);
      if (flaws) throw refuse(flaws[0].message);
      return value;
    });
}
