import { defineConfig } from 'vitest/config';

const project = (name, include) => ({
  test: { name, include, setupFiles: ['test/support/setup.ts'], testTimeout: 120_000, hookTimeout: 300_000 },
});

export default defineConfig({
  test: {
    projects: [
      project('core', ['test/*.test.ts', 'test/{harness,numerics,radio}/*.test.ts']),
      project('peers', ['test/peers/*.test.ts']),
      project('package', ['test/package/*.test.ts']),
    ],
  },
});
