// Settings that several components share.
import * as z from 'zod';
import type { MetricSpec } from '../../core/metric.js';

export const positive = z.number().positive();
export const pixelSize = positive.min(0.01).max(1000);
export const givenPixel = pixelSize.optional().describe("the pixel size in Å, where a file's own is missing or wrong");
export const boxSide = z.int().min(16).max(640);

export const pointGroup = z
  .string()
  .toUpperCase()
  .regex(/^([CD][1-9]\d?|[TOI])$/, 'write Cn, Dn, T, O or I')
  .default('C1')
  .describe('the point group');

export const opticsSettings = {
  kv: positive.max(3000).default(300).describe('the voltage'),
  cs: z.number().min(0).max(100).default(2.7).describe('the spherical aberration in mm'),
  amplitude_contrast: z.number().min(0).max(1).default(0.1).describe('as a fraction'),
};

/** Least and most, which may be written as one number. */
export const range = z.union([
  z.tuple([z.number(), z.number()]),
  z.number().transform((value): [number, number] => [value, value]),
]);

export function metric(
  summary: string,
  unit: string,
  better: MetricSpec['better'],
  tolerance: MetricSpec['tolerance'] = '10%',
): MetricSpec {
  return { summary, unit, better, tolerance };
}

export function share(summary: string): MetricSpec {
  return metric(summary, '', 'higher', 0.02);
}
