import type { Kit } from '../../core/registry.js';

export const proteomicsKit: Kit = {
  name: 'proteomics',
  summary: 'simulate and fetch spectra, run search engines, and score their results',
  starter: ['proteomics/simulated.yaml', 'proteomics/sage.json', 'proteomics/comet.params'],
  hasCommands: true,
  components: async () => Object.values(await import('./components.js')),
};
