import { defineConfig } from 'vitest/config';

const project = (name, include) => ({
  test: { name, include, setupFiles: ['test/support/setup.ts'], testTimeout: 120_000, hookTimeout: 300_000 },
});

export default defineConfig({
  test: {
    // The tests mostly wait for the command line, so no core need be kept free.
    maxWorkers: '100%',
    projects: [
      project('core', ['test/*.test.ts', 'test/{cryoem,harness,numerics,proteomics,radio}/*.test.ts']),
      project('system', ['test/system/*.test.ts']),
      project('peers', ['test/peers/*.test.ts']),
      project('package', ['test/package/*.test.ts']),
    ],
  },
});
