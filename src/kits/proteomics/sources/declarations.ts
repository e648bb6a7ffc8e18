// Datasets and databases. Files at a URL or on disk need only the generic "url" and "files".
import * as z from 'zod';
import { defineComponent } from '../../../core/component.js';
import { count } from '../../../core/metric-specs.js';
import { oneOrMany, sha256, text } from '../../../core/schemas.js';
import { webAddress } from '../parameters.js';

const fileName = z.string().regex(/^[^./\\][^/\\]*$/, 'give a file name without a folder');
const projectFile = z.union([
  fileName.transform((name): { name: string; sha256?: string } => ({ name })),
  z.strictObject({ name: fileName, sha256: sha256.optional() }),
]);

const prideParameters = z.strictObject({
  accession: z
    .string()
    .regex(/^[A-Z]{3,4}\d{6,}$/i, 'write one such as PXD000001')
    .toUpperCase()
    .describe('that of the project'),
  spectra: oneOrMany(projectFile)
    .refine(({ length }) => length > 0, 'name a file')
    .describe('its files: names, or maps of name and sha256'),
  design: projectFile.optional().describe('its SDRF file'),
  fasta: projectFile.optional().describe('its database'),
  extract: z.boolean().default(false).describe('unpack the files that end in .gz or .zip'),
  api: webAddress.default('https://www.ebi.ac.uk/pride/ws/archive/v3').describe("the service's address"),
});

const uniprotParameters = z.strictObject({
  query: z.string().min(1).describe('such as "(organism_id:9606) AND (reviewed:true)"'),
  isoforms: z.boolean().default(false).describe('add the isoforms of each entry'),
  release: text
    .pipe(z.string().regex(/^\d{4}_\d\d$/, 'write one such as "2026_04", in quotes'))
    .optional()
    .describe('refuse any other release'),
  api: webAddress.default('https://rest.uniprot.org/uniprotkb').describe("the service's address"),
});

const prefix = z.string().regex(/^[\w#-]+$/, 'use letters, digits, "_", "-" and "#"');
const decoyParameters = z.strictObject({ prefix: prefix.default('rev_').describe("starts each decoy's name") });
const entrapParameters = z.strictObject({ tag: prefix.default('entrap_').describe("starts each entrapment's name") });

export type PrideParameters = z.output<typeof prideParameters>;
export type UniprotParameters = z.output<typeof uniprotParameters>;
export type DecoyParameters = z.output<typeof decoyParameters>;
export type EntrapParameters = z.output<typeof entrapParameters>;

export const pride = defineComponent({
  name: 'proteomics/pride',
  summary: 'download files of a public project from the PRIDE archive',
  kinds: ['dataset'],
  parameters: prideParameters,
  sample: { accession: 'PXD000001', spectra: 'NAME' },
  contract: ({ design, fasta }) => ({
    writes: ['spectra', ...(design ? ['design'] : []), ...(fasta ? ['fasta'] : [])],
    uncached: '',
  }),
  delegates: true,
  setup: async (parameters, context) => (await import('./pride.js')).setUp(parameters, context),
  load: () => import('./pride.js'),
});

export const uniprot = defineComponent({
  name: 'proteomics/uniprot',
  summary: 'download the proteins that match a UniProtKB query',
  kinds: ['database'],
  parameters: uniprotParameters,
  sample: { query: 'QUERY' },
  contract: () => ({ writes: ['fasta'], metrics: { proteins: count('the sequences', 'neither') }, uncached: '' }),
  delegates: true,
  setup: async (parameters, context) => (await import('./uniprot.js')).setUp(parameters, context),
  load: () => import('./uniprot.js'),
});

export const decoys = defineComponent({
  name: 'proteomics/decoys',
  summary: 'add each protein reversed, for an engine that makes no decoys itself',
  kinds: ['database', 'workflow'],
  parameters: decoyParameters,
  contract: () => ({ reads: ['fasta'], writes: ['fasta'] }),
  load: async () => ({ run: (await import('./variants.js')).addDecoys }),
});

export const entrap = defineComponent({
  name: 'proteomics/entrap',
  summary: 'add entrapments: each protein with its peptides shuffled, or the proteins of a foreign species',
  kinds: ['database'],
  parameters: entrapParameters,
  contract: () => ({
    reads: ['fasta'],
    mayRead: { foreign: 'proteins that the sample cannot hold, in place of shuffled ones' },
    writes: ['fasta'],
  }),
  load: async () => ({ run: (await import('./variants.js')).addEntrapments }),
});
