// Search engines, each driven by its own settings file, and the steps around them.
import * as z from 'zod';
import { defineComponent } from '../../../core/component.js';
import { text } from '../../../core/schemas.js';
import { texts, webAddress } from '../parameters.js';

const common = {
  settings: z.string().min(1).describe("the engine's own settings file, which it gets unchanged"),
  launcher: z.array(text).default([]).describe('a prefix for the executable, such as podman or apptainer'),
};

export const SAGE_RELEASE = 'v0.14.7';

const sageParameters = z.strictObject({
  ...common,
  executable: z
    .string()
    .min(1)
    .optional()
    .describe(`your own Sage (default, or if it expands to nothing: download ${SAGE_RELEASE})`),
  releases: webAddress
    .default('https://github.com/lazear/sage/releases/download')
    .describe('where that is downloaded from'),
  batch_size: z.int().min(1).default(1).describe('the files that it holds in memory at once'),
});

const cometParameters = z.strictObject({
  ...common,
  executable: z.string().min(1).optional().describe('default: comet-ms, comet or comet.exe, whichever is on PATH'),
});

const importParameters = z
  .strictObject({
    psms: texts.optional().describe('tables of matches: paths or patterns'),
    quant: z.string().min(1).optional().describe('a table of quantities'),
    made_by: z.string().optional().describe('the program and its version, for the record'),
  })
  .refine(({ psms, quant }) => psms?.length || quant, { path: ['psms'], message: 'give this, quant, or both' });

export type SageParameters = z.output<typeof sageParameters>;
export type CometParameters = z.output<typeof cometParameters>;
export type ImportParameters = z.output<typeof importParameters>;

export const sage = defineComponent({
  name: 'proteomics/sage',
  summary: 'search spectra with Sage, and quantify them if its settings ask for that',
  kinds: ['workflow'],
  parameters: sageParameters,
  sample: { settings: 'FILE' },
  contract: ({ launcher }) => ({
    reads: ['spectra', 'fasta'],
    writes: ['psms', 'settings'],
    mayWrite: ['quant'],
    programs: launcher.slice(0, 1),
  }),
  delegates: true,
  setup: async (parameters, context) => (await import('./sage.js')).setUp(parameters, context),
  load: () => import('./sage.js'),
});

export const comet = defineComponent({
  name: 'proteomics/comet',
  summary: 'search spectra with Comet',
  kinds: ['workflow'],
  parameters: cometParameters,
  sample: { settings: 'FILE' },
  contract: ({ launcher }) => ({
    reads: ['spectra', 'fasta'],
    writes: ['psms', 'settings'],
    programs: launcher.slice(0, 1),
  }),
  delegates: true,
  setup: async (parameters, context) => (await import('./comet.js')).setUp(parameters, context),
  load: () => import('./comet.js'),
});

export const index = defineComponent({
  name: 'proteomics/index',
  summary: 'give mzML files the index that Comet needs, without changing a spectrum',
  kinds: ['dataset', 'workflow'],
  parameters: z.strictObject({}),
  contract: () => ({ reads: ['spectra'], writes: ['spectra'] }),
  load: () => import('./index-spectra.js'),
});

export const imported = defineComponent({
  name: 'proteomics/import',
  summary: 'take results that were made elsewhere, for the scorers',
  kinds: ['workflow'],
  parameters: importParameters,
  sample: { psms: 'FILE', quant: 'FILE' },
  contract: ({ psms, quant }) => ({
    writes: [...(psms?.length ? ['psms'] : []), ...(quant ? ['quant'] : [])],
    uncached: 'it reads files that may have changed',
  }),
  setup: async ({ made_by }): Promise<Record<string, string>> => (made_by ? { madeBy: made_by } : {}),
  load: () => import('./import.js'),
});
