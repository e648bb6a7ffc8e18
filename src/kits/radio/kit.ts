import type { Kit } from '../../core/registry.js';

export const radioKit: Kit = {
  name: 'radio',
  summary: 'simulate radio skies, find sources, and score catalogues',
  starter: ['radio.yaml'],
  hasCommands: true,
  components: async () => Object.values(await import('./components.js')),
  tasks: () => import('./tasks.js'),
};
