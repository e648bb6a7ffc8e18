import type { Kit } from '../../core/registry.js';

export const genericKit: Kit = {
  name: 'generic',
  summary: 'Any program, and local files',
  starter: ['generic.yaml', 'solve.mjs'],
  components: async () => Object.values(await import('./components.js')),
};
