// Results and truth that come one for each micrograph.
import type { Paths } from '../../../core/artifact.js';
import { InputError } from '../../../core/errors.js';
import { type Metrics, measured } from '../../../core/metric.js';
import { nameFinder, stemOf } from '../formats/names.js';

export interface Paired<Value> {
  name: string;
  truth: Value;
  found?: Value;
}

/** Each comes with the path that names it. A sole result belongs to a sole truth, whatever it is called. */
export function pairByName<Value>(
  truths: readonly [string, Value][],
  results: readonly [string, Value][],
): Paired<Value>[] {
  const pairs = truths.map(([path, truth]): Paired<Value> => ({ name: stemOf(path), truth }));
  if (pairs.length === 0) throw new InputError('the truth has no micrographs');
  if (pairs.length === 1 && results.length === 1) return [{ ...pairs[0], found: results[0][1] }];
  const [find, byName] = [nameFinder(pairs.map(({ name }) => name)), new Map(pairs.map((pair) => [pair.name, pair]))];
  for (const [path, found] of results) {
    const pair = byName.get(find(path)) as Paired<Value>;
    if (pair.found !== undefined)
      throw new InputError(`${path} is a second result for ${pair.name}; give one for each micrograph`);
    pair.found = found;
  }
  return pairs;
}

export function pairFiles(truth: Paths, results: Paths, list: (paths: Paths) => string[]): Paired<string>[] {
  const [truths, found] = [truth, results].map((paths) => list(paths).map((path): [string, string] => [path, path]));
  return pairByName(truths, found);
}

export function present<Value>(pairs: readonly Paired<Value>[]): Required<Paired<Value>>[] {
  return pairs.filter((pair): pair is Required<Paired<Value>> => pair.found !== undefined);
}

/** Leaving out the hard micrographs must not improve a score. */
export function unlessMissing<Value>(
  what: string,
  pairs: readonly Paired<Value>[],
  allowsMissing: boolean,
  values: Record<string, number>,
): Metrics {
  const missing = pairs.filter(({ found }) => found === undefined);
  const isRefused = missing.length === pairs.length || (missing.length > 0 && !allowsMissing);
  const entries = Object.entries(values).map(([name, value]) => [
    name,
    isRefused ? { unavailable: `${missing[0].name} has no result` } : measured(value, 'there is nothing to compare'),
  ]);
  return { ...Object.fromEntries(entries), [`${what}_missing`]: missing.length };
}

/** NaN of nothing. */
export function mostOf(values: readonly number[]): number {
  return values.length > 0 ? values.reduce((most, value) => Math.max(most, value)) : Number.NaN;
}

export function rootMeanSquare(values: readonly number[]): number {
  return Math.sqrt(values.reduce((sum, value) => sum + value * value, 0) / values.length);
}
