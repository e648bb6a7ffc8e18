import { defineComponent } from '../../core/component.js';
import { findParameters, skyParameters, truthParameters } from './parameters.js';
import { EXPORTED_ROLES, OCCASIONAL_ROLES, USUAL_ROLES } from './products.js';
import { truthControls, truthMetrics } from './score/metrics.js';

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
  contract: (parameters) => ({
    reads: ['image'],
    mayRead: {
      'rms-map': 'an RMS map on the same grid, in place of the estimate',
      'flat-image': 'a flat-noise image, whose RMS is estimated too',
      positions: 'a table of RA and DEC at which to measure fluxes',
    },
    writes: [...USUAL_ROLES, ...new Set(parameters.export.flatMap((format) => EXPORTED_ROLES[format]))],
    mayWrite: OCCASIONAL_ROLES,
    metrics: {
      islands: { summary: 'connected regions of emission', unit: '', better: 'neither' },
      unfitted_islands: { summary: 'islands that have no source', unit: '', better: 'lower', tolerance: 3 },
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
    mayRead: { image: 'supplies the beam, and leaves out true sources that it does not show' },
    metrics: truthMetrics(parameters),
    controls: truthControls(parameters),
  }),
  load: () => import('./score/truth.js'),
});
