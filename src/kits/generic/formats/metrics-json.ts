import { isMap, isScalar, parseDocument, type YAMLMap } from 'yaml';
import { InputError } from '../../../core/errors.js';
import type { Readings } from '../../../io/readings.js';
import { plainNumber } from '../../../io/text-table.js';

/**
 * Reads the numbers of a JSON object, or of its `metrics` member. Nested names are joined with dots.
 * The YAML parser is used because `JSON.parse` drops a repeated key in silence and refuses Python's NaN.
 */
export function readMetricsJson(text: string, path: string, readings: Readings): void {
  const { contents, errors } = parseDocument(text, { uniqueKeys: false });
  if (errors.length > 0) throw new InputError(`${path}: not valid JSON: ${errors[0].message.split(':\n')[0]}`);
  if (!isMap(contents)) throw new InputError(`${path}: expected a JSON object such as {"error": 0.01}`);

  const read = (map: YAMLMap, prefix: string): void => {
    for (const { key, value: node } of map.items) {
      const name = prefix + String(key);
      if (isMap(node)) read(node, `${name}.`);
      if (!isScalar(node)) continue;
      const { value } = node;
      const number = typeof value === 'boolean' ? Number(value) : plainNumber(String(value));
      if (number !== undefined) readings.add(name, number, path);
    }
  };
  const members = contents.items.flatMap(({ key, value }) =>
    String(key) === 'metrics' && isMap(value) ? [value] : [],
  );
  for (const map of members.length > 0 ? members : [contents]) read(map, '');
}
