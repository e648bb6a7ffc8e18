import type { Kit } from '../../core/registry.js';

export const cryoemKit: Kit = {
  name: 'cryoem',
  summary: 'simulate maps, particles and movies, and score any package against their truth',
  starter: ['cryoem.yaml'],
  hasCommands: true,
  components: async () => Object.values(await import('./components.js')),
};
