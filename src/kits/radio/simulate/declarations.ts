import * as z from 'zod';
import { defineComponent } from '../../../core/component.js';
import { factsAgree, INJECTED_LEVELS, imageFacts, listOf, pair, positive, side, skyPosition } from '../parameters.js';

const cutoutParameters = z
  .strictObject({
    size: pair(side).optional().describe('pixels a side, or width,height (default: the whole image)'),
    at_px: z
      .tuple([z.number(), z.number()])
      .optional()
      .describe('x,y of its middle, from 0 (default: that of the image)'),
    at_deg: skyPosition.optional().describe('the same as RA,Dec'),
    ...imageFacts,
    channel: z.int().min(0).optional().describe('the plane to take from a cube, from 0'),
  })
  .check(factsAgree)
  .refine(({ at_px, at_deg }) => !(at_px && at_deg), { path: ['at_deg'], message: 'give either this or at_px' })
  .refine(({ at_px, at_deg, size }) => size || !(at_px || at_deg), {
    path: ['size'],
    message: 'is needed with at_px or at_deg',
  });

const injectParameters = z.strictObject({
  snr_levels: listOf(positive)
    .refine(({ length }) => length > 0 && length <= 100, 'give 1 to 100 levels')
    .default(INJECTED_LEVELS)
    .describe('peaks over the noise of the negative pixels'),
  per_level: z.int().min(1).max(1000).default(30).describe('sources at each, if there is room'),
});

export type CutoutParameters = z.output<typeof cutoutParameters>;
export type InjectParameters = z.output<typeof injectParameters>;

export const cutout = defineComponent({
  name: 'radio/cutout',
  summary: 'cut a part from an image, as one plane in Jy/beam with a header that any finder reads',
  kinds: ['dataset'],
  parameters: cutoutParameters,
  contract: () => ({ reads: ['image'], writes: ['image'] }),
  load: async () => ({ run: (await import('./derived.js')).cutOut }),
});

export const inject = defineComponent({
  name: 'radio/inject',
  summary: 'add beam-shaped sources to an image, clear of its emission, with their list as truth',
  kinds: ['dataset'],
  parameters: injectParameters,
  contract: () => ({
    reads: ['image'],
    writes: ['image'],
    writesTruth: ['sources'],
    metrics: {
      injected_per_level: { summary: 'the sources at each SNR that there was room for', unit: '', better: 'neither' },
    },
  }),
  load: async () => ({ run: (await import('./derived.js')).inject }),
});

export const negate = defineComponent({
  name: 'radio/negate',
  summary: 'negate an image, so that all that is found in it is false',
  kinds: ['dataset'],
  parameters: z.strictObject({}),
  contract: () => ({ reads: ['image'], writes: ['image'] }),
  load: async () => ({ run: (await import('./derived.js')).negate }),
});
