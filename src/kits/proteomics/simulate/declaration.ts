import * as z from 'zod';
import { defineComponent } from '../../../core/component.js';
import { speciesRatios } from '../parameters.js';

export const simulateParameters = z.strictObject({
  proteins: z.int().min(1).max(200_000).default(1500).describe('in the database'),
  peptides: z.int().min(1).max(500_000).default(1000).describe('of those proteins, in the sample'),
  foreign_peptides: z.int().min(0).max(500_000).default(1000).describe('in the sample but in no database'),
  ratios: speciesRatios.default({ HUMAN: 1, YEAST: 2, ECOLI: 0.25 }).describe('the species, each with its A over B'),
  replicates: z.int().min(1).max(100).default(3).describe('runs of each condition'),
  minutes: z.number().min(1).max(1440).default(20).describe('the length of a run'),
  cycle_s: z.number().min(0.1).max(60).default(1.5).describe('the time between MS1 scans'),
  peak_sigma_s: z.number().min(0.1).max(120).default(4).describe('the width of an elution peak'),
  mass_error_ppm: z
    .number()
    .min(0)
    .max(1000)
    .default(1.5)
    .describe('the scatter of precursor m/z; fragments have twice that'),
  variation: z
    .number()
    .min(0)
    .max(2)
    .default(0.1)
    .describe("the scatter of a peptide's amount between runs, as a fraction"),
  noise_peaks: z.int().min(0).max(5000).default(100).describe('random peaks in each spectrum'),
});

export type SimulateParameters = z.output<typeof simulateParameters>;

export const simulate = defineComponent({
  name: 'proteomics/simulate',
  summary: 'simulate LC-MS/MS runs of mixed species in two conditions, with their database and truth',
  kinds: ['dataset'],
  parameters: simulateParameters,
  contract: () => ({ writes: ['spectra', 'design', 'fasta'], writesTruth: ['psms', 'quant'] }),
  load: () => import('./simulate.js'),
});
