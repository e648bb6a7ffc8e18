import * as z from 'zod';
import type { Contract } from '../../../core/component.js';
import type { MetricSpec } from '../../../core/metric.js';
import { oneOrMany, plainName, text } from '../../../core/schemas.js';

export const tableParameters = z.strictObject({
  key: oneOrMany(text)
    .refine((columns) => columns.length > 0, 'name a column')
    .describe('the column, or columns, by which rows are matched'),
  values: oneOrMany(text).default([]).describe('the columns of numbers to compare'),
  role: plainName.default('table').describe('the role of the results'),
  truth_role: plainName.optional().describe('the role of the truth (default: the same)'),
});

export type TableParameters = z.output<typeof tableParameters>;

export const ERRORS = {
  mean_abs_error: 'the mean size of result minus truth',
  max_abs_error: 'its greatest size',
  rms_error: 'its root mean square',
  median_rel_error: 'the median of its size over that of the truth, where the truth is not 0',
  max_rel_error: 'the greatest of those',
};

export function tableContract({ values, role, truth_role = role }: TableParameters): Contract {
  const spec = (summary: string, better: MetricSpec['better'], tolerance?: MetricSpec['tolerance']): MetricSpec => ({
    summary,
    unit: '',
    better,
    tolerance,
  });
  const errors = values.flatMap((column) =>
    Object.entries(ERRORS).map(([name, summary]) => [`${column}.${name}`, spec(summary, 'lower', '5%')] as const),
  );
  const biases = values.map((column) => `${column}.bias`);
  const errorNames = errors.map(([name]) => name);
  return {
    reads: [role],
    readsTruth: [truth_role],
    metrics: {
      true_rows: spec('rows of the truth', 'neither'),
      found_rows: spec('rows of the results', 'neither'),
      recall: spec('the share of true rows that were found', 'higher', 0.01),
      precision: spec('the share of result rows that are true; a repeated key is false', 'higher', 0.01),
      ...Object.fromEntries(errors),
      ...Object.fromEntries(biases.map((name) => [name, spec('the mean of result minus truth', 'neither')])),
    },
    controls: {
      'drop-rows': { summary: 'leaves out every second true row', spoils: role, lowers: ['recall'] },
      'add-false-rows': { summary: 'adds a false row for each row', spoils: role, lowers: ['precision'] },
      'scale-up': {
        summary: 'raises each value by half its size, or half the mean size if that is more',
        spoils: role,
        raises: [...errorNames, ...biases],
      },
      'scale-down': { summary: 'lowers each value by as much', spoils: role, lowers: biases },
    },
  };
}
