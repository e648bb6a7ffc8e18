import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Context, Products } from '../../../core/component.js';
import { expandVariables } from '../../../core/variables.js';
import { runCTest } from '../../../execute/ctest.js';
import { withMetrics } from '../../../io/entry-metrics.js';
import type { CTestParameters } from './declarations.js';
import { judgeTests } from './verdict.js';

export async function run(
  { folder, label, jobs, test_timeout, metrics: pattern }: CTestParameters,
  context: Context,
): Promise<Products> {
  const report = join(context.folder, 'junit.xml');
  const build = resolve(context.origins.folder, expandVariables(folder, context.env));
  const { entries, strayMetrics, error } = await runCTest(
    { folder: build, labels: label, jobs, timeoutSeconds: test_timeout, metrics: pattern, report },
    context,
  );
  if (error) throw error;
  const shared = withMetrics({ name: 'shared', status: 'skipped' }, strayMetrics);
  const { metrics, checks } = judgeTests(shared.status === 'failed' ? [...entries, shared] : entries, report);
  for (const { name, metrics: own = {}, checks: floors = [] } of [...entries, shared]) {
    const prefix = `${name.replace(/^[^\p{L}\p{N}]|["\p{Cc}]/gu, '_')}.`;
    for (const [metric, value] of Object.entries(own)) metrics[prefix + metric] = value;
    checks.push(...floors.map((floor) => ({ ...floor, metric: prefix + floor.metric })));
  }
  return { outputs: existsSync(report) ? { junit: report } : {}, metrics, checks };
}
