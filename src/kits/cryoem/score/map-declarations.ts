import * as z from 'zod';
import { defineComponent } from '../../../core/component.js';
import { givenPixel, metric, positive, share } from '../parameters.js';

const dockParameters = z.strictObject({
  diameter: positive.describe("the particle's, in Å, which sets the mask and the bands"),
  truth: z.enum(['model', 'map']).default('model').describe('the role to judge against; the command takes either file'),
  band_a: z
    .tuple([positive, positive])
    .optional()
    .describe('that of the correlation (default: the diameter over 1.8 and over 9)'),
  pixel_a: givenPixel,
});
const fscParameters = z.strictObject({
  diameter: positive.optional().describe('that of a soft spherical mask, in Å (default: none)'),
  pixel_a: givenPixel,
});

export type DockParameters = z.output<typeof dockParameters>;
export type FscParameters = z.output<typeof fscParameters>;

const RESOLUTIONS = {
  resolution_fsc50_a: metric('where the FSC first falls below 0.5, or the Nyquist limit', 'Å', 'lower'),
  resolution_fsc143_a: metric('the same for 0.143', 'Å', 'lower'),
};
const SCRAMBLE = {
  summary: 'draws new phases for all but the outline',
  spoils: 'map',
  raises: Object.keys(RESOLUTIONS),
};

export const dock = defineComponent({
  name: 'cryoem/dock',
  summary: "place any package's map on the truth, in either hand, and compare them",
  kinds: ['scorer'],
  parameters: dockParameters,
  sample: { diameter: 180 },
  truthFirst: true,
  contract: ({ truth }) => ({
    reads: ['map'],
    readsTruth: [truth],
    mayWrite: ['docked-map', 'docking', 'fsc'],
    metrics: {
      correlation: share('that of the masked maps within the band'),
      hand_flipped: metric('1 if the mirror image docks better, 0 if not, and unavailable on a tie', '', 'neither', 0),
      ...RESOLUTIONS,
      docking_score: share('a correlation of whitened spectra, to 20 cycles over the diameter'),
      hand_margin: share('that less the score of the other hand'),
    },
    controls: {
      scramble: { ...SCRAMBLE, lowers: ['correlation', 'docking_score', 'hand_margin'] },
      mirror: { summary: 'mirrors the map', spoils: 'map', raises: ['hand_flipped'] },
    },
  }),
  load: () => import('./dock.js'),
});

export const fsc = defineComponent({
  name: 'cryoem/fsc',
  summary: 'correlate two maps of one grid as they lie, shell by shell',
  kinds: ['scorer'],
  parameters: fscParameters,
  truthFirst: true,
  contract: () => ({
    reads: ['map'],
    readsTruth: ['map'],
    mayWrite: ['fsc'],
    metrics: { ...RESOLUTIONS, fsc_least_to_half_nyquist: share('the lowest FSC up to half the Nyquist frequency') },
    controls: { scramble: { ...SCRAMBLE, lowers: ['fsc_least_to_half_nyquist'] } },
  }),
  load: () => import('./fsc.js'),
});
