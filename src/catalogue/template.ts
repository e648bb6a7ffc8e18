import { InputError } from '../core/errors.js';
import { isRecord } from './located.js';

/** Text with placeholders that only a run can fill, such as the path of an input. */
export class Template {
  readonly parts: readonly (string | { name: string })[];

  constructor(parts: Template['parts']) {
    this.parts = parts;
  }

  toJSON(): string {
    return this.parts.map((part) => (typeof part === 'string' ? part : `{${part.name}}`)).join('');
  }
}

/**
 * Fills the templates inside a value. In a list, an item that names several files becomes one item for each,
 * so `--in={in.spectra}` repeats the flag.
 */
export function fill(value: unknown, lookUp: (name: string) => string[]): unknown {
  if (value instanceof Template) {
    const texts = alternatives(value, lookUp);
    if (texts.length === 1) return texts[0];
    if (value.parts.length === 1) return texts;
    throw new InputError(`"${value.toJSON()}" stands for ${texts.length} files; make it an item of a list`);
  }
  if (Array.isArray(value)) {
    return value.flatMap((item) => (item instanceof Template ? alternatives(item, lookUp) : [fill(item, lookUp)]));
  }
  return isRecord(value)
    ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, fill(item, lookUp)]))
    : value;
}

/** The value with its run-time placeholders left as they were written. */
export function unfilled(value: unknown): unknown {
  return fill(value, (name) => [`{${name}}`]);
}

function alternatives(template: Template, lookUp: (name: string) => string[]): string[] {
  const choices = template.parts.map((part) => (typeof part === 'string' ? [part] : lookUp(part.name)));
  const lists = choices.filter((choice) => choice.length > 1);
  if (lists.length > 1)
    throw new InputError(`"${template.toJSON()}" joins two lists of files; give each its own argument`);
  return (lists[0] ?? ['']).map((_, index) => choices.map((choice) => choice[index] ?? choice[0]).join(''));
}
