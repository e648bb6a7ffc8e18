// Settings and kinds of metric that several components share.
import * as z from 'zod';
import type { MetricSpec } from '../../core/metric.js';
import { oneOrMany, text } from '../../core/schemas.js';

export const speciesRatios = z
  .record(
    z.string().regex(/^[A-Za-z\d]+$/, 'write a species as protein names end, such as HUMAN'),
    z.number().positive(),
  )
  .refine((ratios) => Object.keys(ratios).length > 0 && Object.keys(ratios).length <= 24, 'give 1 to 24 species');

export const conditions = z
  .tuple([text, text])
  .refine(([a, b]) => a.toLowerCase() !== b.toLowerCase(), 'give two different conditions')
  .optional()
  .describe('those of the design to compare, as A,B (default: the ones called A and B)');

export const webAddress = z.string().regex(/^(https?:\/\/|\$\{)/i, 'give an http or https address');
export const texts = oneOrMany(text);

export const acceptance = z.strictObject({
  q: z.number().positive().max(1).default(0.01).describe('the claimed false-discovery rate up to which to accept'),
  decoy_prefix: z
    .string()
    .min(1)
    .optional()
    .describe('starts the names of decoys (default: rev_, decoy_, reverse_ or xxx_)'),
  extra_decoys: z.int().min(0).max(1).default(0).describe('added to the decoys where q-values are worked out here'),
});
export type Acceptance = z.output<typeof acceptance>;

export function log2(summary: string, better: MetricSpec['better'] = 'lower'): MetricSpec {
  return { summary, unit: 'log2', better, tolerance: 0.01 };
}
