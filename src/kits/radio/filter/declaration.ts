import * as z from 'zod';
import { defineComponent } from '../../../core/component.js';
import { findParameters, listOf, thresholds, thresholdsAgree } from '../parameters.js';
import { FIND_METRICS } from '../products.js';

export const filterParameters = z
  .strictObject({
    ...thresholds,
    profile: findParameters.shape.profile,
    background: z.enum(['estimated', 'zero']).default('zero').describe('what to subtract'),
    filter_by_mask: z
      .boolean()
      .default(true)
      .describe('false keeps a component outside the mask, in a patch of its own'),
    root: z
      .string()
      .regex(/^[^./\\][^/\\]*$/, 'give the start of a file name, without a folder')
      .default('sector')
      .describe("the start of the products' names"),
    beam_ms: listOf(z.string()).default([]).describe('Measurement Sets; refused if the beam would have to be applied'),
  })
  .check(thresholdsAgree);

export type FilterParameters = z.output<typeof filterParameters>;

export const FILTER_ROLES = [
  'true-model',
  'apparent-model',
  'sources',
  'rms',
  'flat-rms',
  'mask',
  'diagnostics',
  'image-diagnostics',
] as const;

export const filter = defineComponent({
  name: 'radio/filter',
  summary: "keep and group a sky model's components by the islands of an image, as Rapthor does",
  kinds: ['workflow'],
  parameters: filterParameters,
  contract: () => ({
    reads: ['image'],
    mayRead: {
      'true-sky-image': 'the image corrected for the primary beam, which is then the one that is searched',
      'true-model': 'the sky model with true fluxes',
      'apparent-model': 'the sky model with apparent fluxes',
      'bright-model': 'bright sources that were peeled, to add back',
      vertices: "the sector's polygon: .npy, or a table of RA and DEC",
      mask: "a mask to use in place of the finder's",
    },
    writes: FILTER_ROLES,
    metrics: {
      ...FIND_METRICS,
      components: { summary: 'those of the true and the bright model', unit: '', better: 'neither' },
      kept_components: { summary: 'those that are written', unit: '', better: 'neither' },
      patches: { summary: 'the groups that they form', unit: '', better: 'neither' },
    },
  }),
  load: () => import('./filter.js'),
});
