import { defineComponent } from '../../core/component.js';
import { findParameters, skyParameters, truthParameters } from './parameters.js';
import { truthMetrics } from './score/metrics.js';

export const sky = defineComponent({
  name: 'radio/sky',
  summary: 'simulate an image, with the list of its sources as truth',
  kinds: ['dataset'],
  parameters: skyParameters,
  contract: () => ({ writes: ['image'], writesTruth: ['sources'] }),
  load: () => import('./simulate/sky.js'),
});

export const find = defineComponent({
  name: 'radio/find',
  summary: 'find and measure the sources in a FITS image',
  kinds: ['workflow'],
  parameters: findParameters,
  contract: () => ({
    reads: ['image'],
    writes: ['sources', 'gaussians', 'rms', 'mask', 'diagnostics'],
    metrics: {
      islands: { summary: 'connected regions of emission', unit: '', better: 'neither' },
      unfitted_islands: { summary: 'islands that have no source', unit: '', better: 'lower' },
      sources: { summary: 'rows of sources.fits', unit: '', better: 'neither' },
      gaussians: { summary: 'rows of gaussians.fits', unit: '', better: 'neither' },
      median_rms_jy: { summary: 'the typical noise', unit: 'Jy/beam', better: 'neither' },
    },
  }),
  load: () => import('./engine/find.js'),
});

export const truth = defineComponent({
  name: 'radio/truth',
  summary: "score any finder's catalogue against the true sources",
  kinds: ['scorer'],
  parameters: truthParameters,
  contract: (parameters) => ({
    reads: ['sources'],
    readsTruth: ['sources'],
    mayRead: ['image'],
    metrics: truthMetrics(parameters),
  }),
  load: () => import('./score/truth.js'),
});
