import * as z from 'zod';
import { defineComponent } from '../../../core/component.js';
import type { Download } from '../../../core/download.js';
import { text } from '../../../core/schemas.js';
import { boxSide, givenPixel, metric, opticsSettings, pixelSize, pointGroup, positive, range } from '../parameters.js';

const modelParameters = z
  .strictObject({
    file: z.string().min(1).optional().describe('a PDB or mmCIF file'),
    pdb: text
      .pipe(z.string().regex(/^\d[a-z\d]{3}$/i, 'write an id such as 6VXX'))
      .optional()
      .describe('an entry to download'),
    archive: z.string().default('https://files.rcsb.org/download').describe('where that comes from'),
    nanoparticle_a: z.number().min(6).max(150).optional().describe('the diameter of a platinum nanoparticle'),
    residues: z
      .int()
      .min(60)
      .max(5000)
      .default(500)
      .describe('without any of those: of each subunit of a generated protein'),
    symmetry: pointGroup.describe("that protein's point group"),
  })
  .refine(
    ({ file, pdb, nanoparticle_a }) => [file, pdb, nanoparticle_a].filter(Boolean).length < 2,
    'give only one of file, pdb and nanoparticle_a',
  );

const mapParameters = z.strictObject({
  pixel_a: pixelSize.describe('the voxel size'),
  box: boxSide.optional().describe("voxels a side (default: 1.3 times the model's diameter)"),
  b_factor: z.number().min(0).max(1e5).default(0).describe("added to each atom's own, in Å²"),
});

const count = z.int().min(1).max(10_000_000);
const projectParameters = z.strictObject({
  count: count.default(100).describe('without poses: the number of evenly spread views'),
  ctf: z.boolean().default(false).describe('apply the CTF that the poses give'),
  pixel_a: givenPixel,
});

const ctfSettings = {
  defocus_a: range.default([10_000, 30_000]).describe('the least and the most mean defocus'),
  astigmatism_a: z.number().min(0).default(1000).describe('the most that U exceeds V by'),
  ...opticsSettings,
};
const stackSettings = {
  snr: positive.default(0.1).describe("the signal's variance over the whole box, over that of the noise"),
  shift_px: z.number().min(0).default(3).describe('the most along each axis'),
  record_poses: z.boolean().default(false).describe('give the workflow the poses too'),
  pixel_a: givenPixel,
};
const particleParameters = z.strictObject({
  count: count.default(1000).describe('particles, each in a random orientation'),
  ...stackSettings,
  ctf: z.boolean().default(true).describe('apply a CTF'),
  ...ctfSettings,
});
const trajectoryParameters = z.strictObject({
  views: count.max(100_000).default(100).describe('evenly spread directions, visited in turn'),
  frames: count.max(100).default(10).describe('for each'),
  step_deg: z.number().min(0).max(180).default(2).describe('the turn from one of those frames to the next'),
  ...stackSettings,
});

const movieParameters = z.strictObject({
  movies: count.max(10_000).default(5).describe('their number; the defocus rises evenly from the first to the last'),
  size: z.int().min(64).max(8192).default(512).describe('pixels a side'),
  frames: count.max(1000).default(8).describe('in each'),
  particles: z.int().min(0).max(10_000).default(12).describe('in each, none overlapping'),
  drift_px: z.number().min(0).max(100).default(2).describe('the most along each axis, from one frame to the next'),
  snr: positive.default(0.2).describe("in one frame: the particles' variance over their boxes, over that of the noise"),
  ice: z
    .number()
    .min(0)
    .default(0.5)
    .describe("the variance of white structure under the CTF, which drifts too, over the particles'"),
  ...ctfSettings,
  pixel_a: givenPixel,
});

export type ModelParameters = z.output<typeof modelParameters>;
export type MapParameters = z.output<typeof mapParameters>;
export type ProjectParameters = z.output<typeof projectParameters>;
export type ParticleParameters = z.output<typeof particleParameters>;
export type TrajectoryParameters = z.output<typeof trajectoryParameters>;
export type MovieParameters = z.output<typeof movieParameters>;

export function entryDownload({ pdb = '', archive }: ModelParameters): Download {
  return { url: `${archive}/${pdb.toUpperCase()}.cif.gz` };
}

export const model = defineComponent({
  name: 'cryoem/model',
  summary: 'take an atomic model from a file or the PDB, or generate a protein or a nanoparticle',
  kinds: ['dataset'],
  parameters: modelParameters,
  contract: (parameters) => ({
    writesTruth: ['model'],
    metrics: { model_diameter_a: metric('that of the sphere about the centroid that holds all atoms', 'Å', 'neither') },
    downloads: parameters.pdb ? [entryDownload(parameters)] : undefined,
    uncached: parameters.file ? '' : undefined,
  }),
  load: () => import('./model.js'),
});

export const map = defineComponent({
  name: 'cryoem/map',
  summary: "compute a model's scattering potential on a grid",
  kinds: ['dataset'],
  parameters: mapParameters,
  sample: { pixel_a: 1.3 },
  contract: () => ({ readsTruth: ['model'], writesTruth: ['map'] }),
  load: () => import('./map.js'),
});

const STACK = { readsTruth: ['map'], writes: ['particles', 'stack'], writesTruth: ['poses'] };

export const project = defineComponent({
  name: 'cryoem/project',
  summary: 'project a map, without noise',
  kinds: ['dataset'],
  parameters: projectParameters,
  contract: () => ({ ...STACK, mayRead: { poses: "any package's table of angles, shifts and defoci" } }),
  load: async () => ({ run: (await import('./stacks.js')).project }),
});

export const particles = defineComponent({
  name: 'cryoem/particles',
  summary: 'simulate a stack of particles, with a CTF, shifts and noise',
  kinds: ['dataset'],
  parameters: particleParameters,
  contract: () => STACK,
  load: async () => ({ run: (await import('./stacks.js')).particles }),
});

export const trajectory = defineComponent({
  name: 'cryoem/trajectory',
  summary: 'simulate the frames of one tumbling nanoparticle, without a CTF',
  kinds: ['dataset'],
  parameters: trajectoryParameters,
  contract: () => STACK,
  load: async () => ({ run: (await import('./stacks.js')).trajectory }),
});

export const movies = defineComponent({
  name: 'cryoem/movies',
  summary: 'simulate drifting movies of particles in ice',
  kinds: ['dataset'],
  parameters: movieParameters,
  contract: () => ({
    readsTruth: ['map'],
    writes: ['movies', 'movie-list'],
    writesTruth: ['ctf', 'motion', 'micrographs', 'picks', 'poses'],
  }),
  load: () => import('./movies.js'),
});
