// RELION's programs, as workflows with this kit's roles.
import * as z from 'zod';
import { type Component, type Contract, defineComponent } from '../../../core/component.js';
import { text } from '../../../core/schemas.js';
import { boxSide, givenPixel, opticsSettings, pointGroup, positive } from '../parameters.js';

const common = {
  pixel_a: givenPixel,
  options: z.array(text).default([]).describe('further arguments, which take the place of ours of the same name'),
  launcher: z.array(text).default([]).describe('a prefix for the program, such as apptainer'),
};
const diameter = positive.describe("the particle's, in Å");
const iterations = (usual: number) => z.int().min(1).max(999).default(usual).describe('their number');

const schemas = {
  motion: z.strictObject({ kv: opticsSettings.kv, ...common }),
  pick: z.strictObject({
    diameter,
    threshold: z.number().default(0).describe('in deviations; higher gives fewer picks'),
    ...common,
  }),
  extract: z.strictObject({ box: boxSide.multipleOf(2).describe('pixels a side'), ...common }),
  reconstruct: z.strictObject({ symmetry: pointGroup, ...common }),
  class2d: z.strictObject({
    diameter,
    classes: z.int().min(1).default(8).describe('their number'),
    iterations: iterations(10),
    ...common,
  }),
  refine: z.strictObject({ diameter, symmetry: pointGroup, iterations: iterations(10), ...common }),
};

export type RelionParameters<Step extends keyof typeof schemas> = z.output<(typeof schemas)[Step]>;
export type CommonParameters = z.output<z.ZodObject<typeof common>>;

function defineStep<Step extends keyof typeof schemas>(
  step: Step,
  program: string,
  summary: string,
  contract: Contract,
  sample = {},
): Component<(typeof schemas)[Step]> {
  const component: Component = defineComponent({
    name: `cryoem/relion-${step}`,
    summary,
    kinds: ['workflow'],
    parameters: schemas[step] as z.ZodObject<typeof common>,
    sample,
    contract: ({ launcher }) => ({ ...contract, programs: [launcher[0] ?? program] }),
    setup: async (parameters, context) => (await import('./relion.js')).identify(program, parameters, context),
    load: async () => {
      const steps = { ...(await import('./micrograph-steps.js')), ...(await import('./particle-steps.js')) };
      return { run: (parameters, context) => steps[step](program, parameters as never, context) };
    },
  });
  return component as Component<(typeof schemas)[Step]>;
}

export const relionMotion = defineStep(
  'motion',
  'relion_run_motioncorr',
  "align and sum movies with RELION's own method",
  {
    reads: ['movies'],
    writes: ['micrographs', 'motion'],
  },
);

export const relionPick = defineStep(
  'pick',
  'relion_autopick',
  "pick particles with RELION's Laplacian of Gaussian",
  { reads: ['micrographs'], writes: ['picks'] },
  { diameter: 180 },
);

export const relionExtract = defineStep(
  'extract',
  'relion_preprocess',
  'cut out, invert and normalise particles with RELION',
  { reads: ['micrographs', 'picks', 'ctf'], writes: ['particles'] },
  { box: 192 },
);

export const relionReconstruct = defineStep(
  'reconstruct',
  'relion_reconstruct',
  'make a map from particles of known poses with RELION',
  {
    reads: ['particles'],
    mayRead: { poses: "in place of the particles' own" },
    writes: ['map'],
  },
);

export const relionClass2d = defineStep(
  'class2d',
  'relion_refine',
  'sort particles into 2D classes with RELION',
  { reads: ['particles'], writes: ['classes'] },
  { diameter: 180 },
);

export const relionRefine = defineStep(
  'refine',
  'relion_refine',
  'find poses and a map with RELION',
  {
    reads: ['particles'],
    mayRead: { map: 'a reference to start from, which is low-passed (default: none)' },
    writes: ['map', 'poses'],
  },
  { diameter: 180 },
);
