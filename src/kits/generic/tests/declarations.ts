import * as z from 'zod';
import type { MetricSpec } from '../../../core/metric.js';
import { durationSeconds, oneOrMany, text } from '../../../core/schemas.js';

export const ctestParameters = z.strictObject({
  folder: z.string().describe('the CMake build folder, such as {build}'),
  label: oneOrMany(text).optional().describe('only the tests with this label, or one of these'),
  jobs: z.int().min(1).default(1).describe('how many run side by side'),
  test_timeout: durationSeconds.optional().describe('for each test that has no TIMEOUT of its own'),
  metrics: z
    .string()
    .optional()
    .describe(
      'where a test writes its metrics, with {{entry}} for its name (default: its working folder, or test_runs/NAME)',
    ),
});

export type CTestParameters = z.output<typeof ctestParameters>;

export const TEST_METRICS: Record<string, MetricSpec> = {
  passed: { summary: 'tests that passed', unit: '', better: 'higher', tolerance: 0 },
  failed: { summary: 'tests that failed, broke or could not run', unit: '', better: 'lower', tolerance: 0 },
  skipped: { summary: 'tests that were skipped or disabled', unit: '', better: 'lower', tolerance: 0 },
};
