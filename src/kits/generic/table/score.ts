import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tsvFormatRows } from 'd3-dsv';
import { max, mean, median, rootMeanSquare } from 'simple-statistics';
import { singlePath } from '../../../core/artifact.js';
import type { Context, Products } from '../../../core/component.js';
import { type Measurement, type Metrics, measured } from '../../../core/metric.js';
import type { ERRORS, TableParameters } from './declaration.js';
import { matchRows } from './match.js';
import { type Row, readRows } from './read.js';

function readBoth(parameters: TableParameters, context: Context): { truth: Row[]; found: Row[]; pairs: [Row, Row][] } {
  const { role, truth_role = role } = parameters;
  const truthPath = singlePath(context.truth, truth_role);
  const [truth, found] = [truthPath, singlePath(context.inputs, role)].map((path) => readRows(path, parameters));
  return { truth, found, pairs: matchRows(truth, found, truthPath) };
}

export async function run(parameters: TableParameters, context: Context): Promise<Products> {
  const { truth, found, pairs } = readBoth(parameters, context);
  const metrics: Metrics = {
    true_rows: truth.length,
    found_rows: found.length,
    recall: measured(pairs.length / truth.length, 'the truth has no rows'),
    precision: measured(pairs.length / found.length, 'the results have no rows'),
  };
  for (const [index, column] of parameters.values.entries())
    for (const [name, value] of Object.entries(errorsIn(pairs, index))) metrics[`${column}.${name}`] = value;
  return { metrics, totals: { recall: truth.length, precision: found.length } };
}

function errorsIn(pairs: readonly [Row, Row][], column: number): Record<keyof typeof ERRORS | 'bias', Measurement> {
  const known = pairs.filter(([truth]) => Number.isFinite(truth.values[column]));
  // Leaving it out would let a program pass by giving up on its hard cases.
  const lacking = known.find(([, found]) => !Number.isFinite(found.values[column]));
  const over = (values: number[], statistic: (values: number[]) => number): Measurement => {
    if (lacking) return { unavailable: `line ${lacking[1].line} of the results has no value where the truth has one` };
    return values.length > 0
      ? measured(statistic(values))
      : { unavailable: 'no matched row has a true value to compare with' };
  };
  const errors = known.map(([truth, found]) => found.values[column] - truth.values[column]);
  const sizes = errors.map(Math.abs);
  const relative = known.flatMap(([{ values }], row) => (values[column] ? sizes[row] / Math.abs(values[column]) : []));
  return {
    mean_abs_error: over(sizes, mean),
    max_abs_error: over(sizes, max),
    rms_error: over(errors, rootMeanSquare),
    median_rel_error: over(relative, median),
    max_rel_error: over(relative, max),
    bias: over(errors, mean),
  };
}

export async function spoil(control: string, parameters: TableParameters, context: Context): Promise<string> {
  const { found, pairs } = readBoth(parameters, context);
  const meanSizes = parameters.values.map(
    (_, column) => mean([0, ...found.map(({ values }) => Math.abs(values[column]) || 0)]) || 1,
  );
  const moved = (share: number): Row[] =>
    found.map((row) => ({
      ...row,
      values: row.values.map((value, column) => value + share * Math.max(Math.abs(value), meanSizes[column])),
    }));
  const spoilers: Record<string, () => Row[]> = {
    'drop-rows': () => pairs.flatMap(([, row], index) => (index % 2 ? row : [])),
    'add-false-rows': () => [...found, ...found.map((row) => ({ ...row, key: row.key.map((key) => `false ${key}`) }))],
    'scale-up': () => moved(0.5),
    'scale-down': () => moved(-0.5),
  };
  const rows = spoilers[control]().map(({ key, values }) => [...key, ...values.map(String)]);
  const path = join(context.folder, 'spoiled.tsv');
  // A first column of its own keeps a key that starts with # from reading as a comment.
  writeFileSync(
    path,
    tsvFormatRows([[...parameters.key, ...parameters.values], ...rows].map((cells) => ['_', ...cells])),
  );
  return path;
}
