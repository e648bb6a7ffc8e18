import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll } from 'vitest';

fc.configureGlobal({ seed: 20270102, numRuns: 50 });

// No test touches the user's cache, or reports to the CI that runs it.
process.env.TRUTHGATE_CACHE = mkdtempSync(join(tmpdir(), 'truthgate-cache-'));
afterAll(() => rmSync(process.env.TRUTHGATE_CACHE, { recursive: true, force: true }));
// Node reads extra certificates at every start, and no test speaks TLS.
for (const name of ['NODE_EXTRA_CA_CERTS', 'GITHUB_ACTIONS', 'TRUTHGATE_OFFLINE', 'TRUTHGATE_CACHE_SIZE'])
  delete process.env[name];
