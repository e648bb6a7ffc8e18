import { defineComponent } from '../../core/component.js';
import { findParameters, skyParameters, tableParameters, truthParameters } from './parameters.js';
import { EXPORTED_ROLES, FIND_METRICS, OCCASIONAL_ROLES, USUAL_ROLES } from './products.js';
import { truthControls, truthMetrics } from './score/metrics.js';

export const sky = defineComponent({
  name: 'radio/sky',
  summary: 'simulate an image, with the list of its sources as truth',
  kinds: ['dataset'],
  parameters: skyParameters,
  contract: ({ maps }) => ({ writes: ['image'], writesTruth: maps ? ['sources', 'emission', 'rms'] : ['sources'] }),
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
    metrics: FIND_METRICS,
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

export const table = defineComponent({
  name: 'radio/table',
  summary: 'convert a catalogue whose columns or units the scorers do not know',
  kinds: ['dataset', 'workflow'],
  parameters: tableParameters,
  contract: ({ role, truth: isTruth }) =>
    isTruth ? { readsTruth: [role], writesTruth: [role] } : { reads: [role], writes: [role] },
  load: () => import('./formats/table.js'),
});

export { filter } from './filter/declaration.js';
export { aegean, hebog, pybdsf } from './peers/declarations.js';
export { agreement, pool } from './score/agreement-declarations.js';
export { falseIslands, maps } from './score/declarations.js';
export { cutout, inject, negate } from './simulate/declarations.js';
