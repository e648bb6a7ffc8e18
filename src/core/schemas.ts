import parseDuration from 'parse-duration';
import * as z from 'zod';

/** Text, where YAML may have read an unquoted number or boolean. */
export const text = z.union([z.string(), z.number(), z.boolean()], 'expected text').transform(String);

/** Roles and step names appear between the dots of placeholders, so they hold none. */
export const plainName = z
  .string()
  .regex(/^[A-Za-z_][\w-]*$/, 'use letters, digits, "_" and "-", starting with a letter');

export const sha256 = z.string().regex(/^[\da-f]{64}$/i, 'write the 64 hexadecimal digits');

/** A list, which may be written as its only item. */
export function oneOrMany<Item extends z.ZodType>(
  item: Item,
): z.ZodType<z.output<Item>[], z.input<Item> | z.input<Item>[]> {
  return z.union([z.array(item), item]).transform((value) => (Array.isArray(value) ? value : [value]));
}

/** Timers overflow beyond 2^31 ms. */
const LONGEST_DURATION_S = 24 * 86_400;
const DURATION =
  /^(\d+(\.\d+)?|(\d+(\.\d+)? *(ms|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?) *)+|\d+:\d\d:\d\d)$/i;

/** Of any length, and so not for a timer. */
export const ageSeconds = text
  .pipe(z.string().regex(DURATION, 'write a duration such as 90s, 10m or 1h30m'))
  .transform((duration) => parseDuration(duration, 's') ?? 0)
  .pipe(z.number().positive('must be longer than zero'));

export const durationSeconds = ageSeconds.pipe(z.number().max(LONGEST_DURATION_S, 'the limit is 24 days'));
