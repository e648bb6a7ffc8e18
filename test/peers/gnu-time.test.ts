import { expect, test } from 'vitest';
import { catalogue, shell } from '../support/workspace.js';

test('GNU time gives the memory of a program too short to sample, and tells a signal from its exit code', async () => {
  const { results } = await catalogue([
    { id: 'brief', workflow: { use: 'command', run: ['true'] } },
    { id: 'exits', workflow: shell('exit 143') },
    { id: 'killed', workflow: shell('kill -TERM $$') },
  ]).run();
  expect(results.brief.metrics['workflow.peak_mib']).toBeLessThan(5);
  expect([results.exits.error.class, results.killed.error.class]).toEqual(['exit', 'crash']);
});
