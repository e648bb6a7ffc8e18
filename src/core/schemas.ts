import * as z from 'zod';

/** Text, where YAML may have read an unquoted number or boolean. */
export const text = z.union([z.string(), z.number(), z.boolean()], 'expected text').transform(String);

/** Roles and step names appear between the dots of placeholders, so they hold none. */
export const plainName = z
  .string()
  .regex(/^[A-Za-z_][\w-]*$/, 'use letters, digits, "_" and "-", starting with a letter');

/** A list, which may be written as its only item. */
export function oneOrMany<Item extends z.ZodType>(
  item: Item,
): z.ZodType<z.output<Item>[], z.input<Item> | z.input<Item>[]> {
  return z.union([z.array(item), item]).transform((value) => (Array.isArray(value) ? value : [value]));
}
