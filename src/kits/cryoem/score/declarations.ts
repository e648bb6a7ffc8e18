// The scorers of everything but maps.
import * as z from 'zod';
import { defineComponent } from '../../../core/component.js';
import { givenPixel, metric, pointGroup, positive, share } from '../parameters.js';

const allow_missing = z.boolean().default(false).describe('score the rest when some micrographs have no result');
const coordinates = {
  scale: positive.default(1).describe("the truth's pixels to one of the result's, if it was binned"),
  flip_y: z.boolean().default(false).describe("count the rows of a .cs file's coordinates from the other end"),
  reference_frame: z.int().min(1).default(1).describe('the frame that the micrographs were aligned to'),
};
const pairing = {
  symmetry: pointGroup,
  radius_a: positive.default(30).describe('for picked particles, how near the true one must be'),
  ...coordinates,
  pixel_a: givenPixel,
};

const missingParameters = z.strictObject({ allow_missing });
const motionParameters = z.strictObject({
  reference_frame: z
    .int()
    .min(1)
    .optional()
    .describe('the frame whose shift is taken from all (default: the first that is used)'),
  most_unused: z.int().min(0).default(0).describe('the frames of a movie that may lack a shift'),
  allow_missing,
});
const micrographParameters = z.strictObject({
  resolution_px: z.number().min(2).max(64).default(4).describe("the finest detail that counts, in the truth's pixels"),
  allow_missing,
});
const pickParameters = z.strictObject({
  radius_a: positive.describe('how near a pick must be to count'),
  ...coordinates,
  pixel_a: givenPixel,
});
const poseParameters = z.strictObject({
  ...pairing,
  within_deg: positive.max(180).default(10).describe('the error up to which a pose is right'),
  frame: z
    .enum(['docked', 'true', 'fitted'])
    .optional()
    .describe(
      'that of the poses; fitted takes it from the poses themselves (default: docked if there is a docking, else true)',
    ),
});
const classParameters = z.strictObject({
  ...pairing,
  least_members: z.int().min(2).default(5).describe('smaller classes are left out'),
});
const atomParameters = z.strictObject({ radius_a: positive.default(1).describe('how near an atom must be to count') });
const stackParameters = z.strictObject({
  snr: positive.describe('the one that was asked for'),
  dark: z.boolean().default(false).describe('the particles are meant to be dark'),
  pixel_a: givenPixel,
});

export type MissingParameters = z.output<typeof missingParameters>;
export type MotionParameters = z.output<typeof motionParameters>;
export type MicrographParameters = z.output<typeof micrographParameters>;
export type PickParameters = z.output<typeof pickParameters>;
export type PoseParameters = z.output<typeof poseParameters>;
export type ClassParameters = z.output<typeof classParameters>;
export type AtomParameters = z.output<typeof atomParameters>;
export type StackParameters = z.output<typeof stackParameters>;

const missing = (what: string) => ({ [`${what}_missing`]: metric('the micrographs without a result', '', 'lower', 0) });
const TRUE_MOTION = { motion: 'moves the true positions to a later reference frame' };
const TRUE_SHAPE = {
  model: "where the symmetry's axes lie (default: as in RELION)",
  map: 'the same, from a map',
  ...TRUE_MOTION,
};

export const scoreCtf = defineComponent({
  name: 'cryoem/score-ctf',
  summary: "compare each micrograph's defocus and astigmatism with the truth",
  kinds: ['scorer'],
  parameters: missingParameters,
  contract: () => ({
    reads: ['ctf'],
    readsTruth: ['ctf'],
    metrics: {
      defocus_error_median_a: metric('of the mean of U and V', 'Å', 'lower'),
      defocus_error_max_a: metric('the worst of those', 'Å', 'lower'),
      astigmatism_error_max_a: metric(
        'the worst distance between the vectors of length U - V at twice the angle',
        'Å',
        'lower',
      ),
      phase_error_max_deg: metric("the worst error of a phase plate's shift", '°', 'lower'),
      ...missing('ctf'),
    },
    controls: {
      'shift-defocus': {
        summary: 'adds 5,000 Å',
        spoils: 'ctf',
        raises: ['defocus_error_median_a', 'defocus_error_max_a'],
      },
      'shift-phase': { summary: 'adds 90°', spoils: 'ctf', raises: ['phase_error_max_deg'] },
      'add-astigmatism': {
        summary: 'moves U and V 5,000 Å further apart',
        spoils: 'ctf',
        raises: ['astigmatism_error_max_a'],
      },
    },
  }),
  load: () => import('./ctf.js'),
});

export const scoreMotion = defineComponent({
  name: 'cryoem/score-motion',
  summary: "compare each frame's shift with the truth",
  kinds: ['scorer'],
  parameters: motionParameters,
  contract: () => ({
    reads: ['motion'],
    readsTruth: ['motion'],
    metrics: {
      motion_error_rms_px: metric('over the frames other than the reference', 'px', 'lower'),
      motion_error_max_px: metric('that of the worst frame', 'px', 'lower'),
      unused_frames: metric('those without a shift', '', 'lower', 0),
      ...missing('motion'),
    },
    controls: {
      'reverse-shifts': {
        summary: 'changes their sign',
        spoils: 'motion',
        raises: ['motion_error_rms_px', 'motion_error_max_px'],
      },
    },
  }),
  load: () => import('./motion.js'),
});

export const scoreMicrographs = defineComponent({
  name: 'cryoem/score-micrographs',
  summary: 'correlate each summed micrograph with the ideal average of its movie',
  kinds: ['scorer'],
  parameters: micrographParameters,
  contract: () => ({
    reads: ['micrographs'],
    readsTruth: ['micrographs'],
    metrics: {
      micrograph_correlation: share('the lowest, each at its best shift'),
      micrograph_margin: share("the least by which that exceeds the correlation with the next movie's average"),
      ...missing('micrographs'),
    },
    controls: {
      'turn-micrographs': {
        summary: 'turns each by 180°',
        spoils: 'micrographs',
        lowers: ['micrograph_correlation', 'micrograph_margin'],
      },
    },
  }),
  load: () => import('./micrographs.js'),
});

export const scorePicks = defineComponent({
  name: 'cryoem/score-picks',
  summary: 'match picks to the true particles, one to one',
  kinds: ['scorer'],
  parameters: pickParameters,
  sample: { radius_a: 30 },
  contract: () => ({
    reads: ['picks'],
    readsTruth: ['picks'],
    mayReadTruth: { ...TRUE_MOTION, micrographs: 'for the figure' },
    metrics: {
      picks: metric('their number', '', 'neither'),
      pick_recall: share('the share of the true particles that are picked'),
      pick_precision: { ...share('the share of the picks that are particles'), out_of: 'picks' },
      centring_error_rms_a: metric('over the matched picks', 'Å', 'lower'),
    },
    controls: {
      'drop-picks': { summary: 'keeps every second', spoils: 'picks', lowers: ['picks', 'pick_recall'] },
      'double-picks': { summary: 'gives each twice', spoils: 'picks', lowers: ['pick_precision'], raises: ['picks'] },
      'shift-picks': { summary: 'moves each by 0.7 of the radius', spoils: 'picks', raises: ['centring_error_rms_a'] },
    },
  }),
  load: () => import('./picks.js'),
});

export const scorePoses = defineComponent({
  name: 'cryoem/score-poses',
  summary: "compare each particle's orientation with the truth, over the point group",
  kinds: ['scorer'],
  parameters: poseParameters,
  contract: () => ({
    reads: ['poses'],
    readsTruth: ['poses'],
    mayRead: { docking: "cryoem/dock's placement of the map that goes with the poses" },
    mayReadTruth: TRUE_SHAPE,
    metrics: {
      pose_error_median_deg: metric('over the true particles that have a pose', '°', 'lower'),
      poses_within: share('the share of all true particles whose pose is right'),
      posed_share: share('the share of them that have a pose'),
    },
    controls: {
      'random-poses': {
        summary: 'draws new ones',
        spoils: 'poses',
        raises: ['pose_error_median_deg'],
        lowers: ['poses_within'],
      },
      'drop-particles': { summary: 'keeps every second', spoils: 'poses', lowers: ['posed_share'] },
    },
  }),
  load: () => import('./poses.js'),
});

export const scoreClasses = defineComponent({
  name: 'cryoem/score-classes',
  summary: 'measure how alike the true views in each 2D class are',
  kinds: ['scorer'],
  parameters: classParameters,
  contract: () => ({
    reads: ['classes'],
    readsTruth: ['poses'],
    mayReadTruth: TRUE_SHAPE,
    metrics: {
      classes: metric('those with enough members', '', 'neither'),
      class_spread_median_deg: metric(
        "the angle from a particle's view to the most central one of its class",
        '°',
        'lower',
      ),
      class_spread_max_deg: metric('that median for the worst class', '°', 'lower'),
      classified_share: share('the share of the true particles that are in such classes'),
    },
    controls: {
      'shuffle-classes': {
        summary: 'deals the classes anew',
        spoils: 'classes',
        raises: ['class_spread_median_deg', 'class_spread_max_deg'],
      },
      'drop-particles': { summary: 'keeps every second', spoils: 'classes', lowers: ['classified_share'] },
    },
  }),
  load: () => import('./classes.js'),
});

export const scoreAtoms = defineComponent({
  name: 'cryoem/score-atoms',
  summary: 'match the atoms found in a map to the true ones, one to one',
  kinds: ['scorer'],
  parameters: atomParameters,
  contract: () => ({
    reads: ['atoms'],
    readsTruth: ['model'],
    mayRead: { docking: 'the placement of that map (default: it is turned like the truth)' },
    metrics: {
      atoms: metric('those that were found', '', 'neither'),
      atom_recall: share('the share of the true atoms that are found'),
      atom_precision: { ...share('the share of the found ones that are true'), out_of: 'atoms' },
      atom_error_rms_a: metric('over the matched atoms', 'Å', 'lower'),
    },
    controls: {
      'drop-atoms': { summary: 'keeps every second', spoils: 'atoms', lowers: ['atoms', 'atom_recall'] },
      'double-atoms': { summary: 'gives each twice', spoils: 'atoms', lowers: ['atom_precision'], raises: ['atoms'] },
      'jitter-atoms': { summary: 'moves each by 0.85 of the radius', spoils: 'atoms', raises: ['atom_error_rms_a'] },
    },
  }),
  load: () => import('./atoms.js'),
});

export const scoreStack = defineComponent({
  name: 'cryoem/score-stack',
  summary: "check a simulator's particle images, and what it recorded of them, against what was asked for",
  kinds: ['scorer'],
  parameters: stackParameters,
  sample: { snr: 0.1 },
  contract: () => ({
    reads: ['particles'],
    readsTruth: ['map', 'poses'],
    metrics: {
      snr: metric('the variance of the signal that the records explain, over that of the rest', '', 'neither'),
      snr_error: metric('that over the one asked for, less 1', '', 'zero', 0.02),
      recorded_pose_error_deg: metric(
        'the worst difference from the poses that were to be applied',
        '°',
        'lower',
        0.01,
      ),
      recorded_shift_error_a: metric('the same for shifts', 'Å', 'lower', 0.01),
      recorded_ctf_error_deg: metric("the same for the CTF's phase, with the voltage, Cs and Q", '°', 'lower', 0.1),
      recorded_defocus_error_a: metric('the same for the defocus in any direction', 'Å', 'lower', 1),
    },
    controls: {
      'wrong-records': {
        summary: 'changes every pose, shift and defocus',
        spoils: 'particles',
        lowers: ['snr', 'snr_error'],
        raises: [
          'recorded_pose_error_deg',
          'recorded_shift_error_a',
          'recorded_defocus_error_a',
          'recorded_ctf_error_deg',
        ],
      },
      'less-noise': { summary: 'doubles the signal', spoils: 'particles', raises: ['snr', 'snr_error'] },
    },
  }),
  load: () => import('./stack.js'),
});

export const describe = defineComponent({
  name: 'cryoem/describe',
  summary: 'report the size and statistics of a map, stack, model or table',
  kinds: ['scorer'],
  parameters: z.strictObject({}),
  contract: () => ({ reads: ['file'], metrics: 'open' }),
  load: () => import('./describe.js'),
});
