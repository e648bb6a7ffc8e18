import * as z from 'zod';
import { plainName } from '../../core/schemas.js';
import { QUANTITIES, type QuantityName } from './formats/quantities.js';
import type { ImageFacts } from './formats/radio-image.js';
import { EXPORTED_ROLES, type Export } from './products.js';

/** Above the 45,000 pixels of the widest survey images. */
const LONGEST_SIDE_PX = 200_000;
const MOST_SOURCES = 10_000_000;
const WIDEST_SIMULATED_BEAM_PX = 100;

export const positive = z.number().positive();
export const side = z.int().min(8).max(LONGEST_SIDE_PX);

/** Two numbers, which may be written as one when they are equal. */
export function pair(item: z.ZodNumber): z.ZodType<[number, number], number | [number, number]> {
  return z
    .union([item, z.tuple([item, item])], 'expected a number or a list of two')
    .transform((value): [number, number] => (Array.isArray(value) ? value : [value, value]));
}

/** A list, which may be written as its only item. */
export function listOf<Item>(item: z.ZodType<Item, Item>): z.ZodType<Item[], Item | Item[]> {
  return z.preprocess((value: Item | Item[]) => (Array.isArray(value) ? value : [value]), z.array(item));
}

export const skyPosition = z.tuple([z.number(), z.number().min(-90).max(90)]);
const EXPORTS = Object.keys(EXPORTED_ROLES) as Export[];

const placedSource = z.strictObject({
  x: z.number(),
  y: z.number(),
  snr: positive,
  sigma_px: pair(z.number().min(0.1).max(LONGEST_SIDE_PX)).optional(),
  angle_deg: z.number().default(0),
});

const pixelRange = z
  .tuple([z.int(), z.int()])
  .refine(([first, last]) => first <= last, 'give the first pixel, then the last');

export const skyParameters = z.strictObject({
  size: pair(side).default([512, 512]).describe('pixels a side, or width,height'),
  pixel_arcsec: positive.default(1.5).describe('the size of a pixel'),
  centre_deg: skyPosition.default([180, 45]).describe('RA,Dec of the centre of a SIN projection in ICRS'),
  beam_px: pair(z.number().min(0.5).max(WIDEST_SIMULATED_BEAM_PX))
    .default([5, 4])
    .describe('major,minor FWHM of the beam'),
  beam_angle_deg: z.number().default(0).describe('of the major axis, anticlockwise from x'),
  noise: z
    .enum(['correlated', 'white', 'none'])
    .default('correlated')
    .describe('correlated noise has the beam as its autocorrelation'),
  noise_jy: z.number().min(1e-12).max(1e6).default(1e-4).describe('RMS per beam at the centre'),
  noise_gradient: z
    .number()
    .gt(-2)
    .lt(2)
    .default(0)
    .describe('change of the RMS from left to right, as a share of noise_jy'),
  background_sigma: z.number().default(0).describe('an offset, in units of noise_jy'),
  background_gradient_sigma: z.number().default(0).describe('its change from left to right'),
  sources: z
    .int()
    .min(0)
    .max(MOST_SOURCES)
    .optional()
    .describe('random sources (default: one per 64 by 64 pixels, or none with placed)'),
  snr: pair(positive).default([5, 300]).describe('their least,most peak over the local RMS; log-uniform'),
  resolved_fraction: z
    .number()
    .min(0)
    .max(1)
    .default(0.1)
    .describe('the share of them that are ellipses 1.5 to 4 beams long, before the beam'),
  jitter: z
    .number()
    .min(0)
    .max(0.5)
    .default(1 / 3)
    .describe('how far each may lie from its place on a grid, in spacings'),
  placed: z
    .array(placedSource)
    .default([])
    .describe('sources at chosen pixels: x, y, snr, and sigma_px, angle_deg if extended'),
  blanks: z
    .array(z.strictObject({ x: pixelRange, y: pixelRange }))
    .default([])
    .describe('rectangles of NaN: x and y as [first, last]'),
  maps: z.boolean().default(false).describe('also writes the truths emission and rms, for radio/maps'),
});

/** What the user knows better than the header. */
export const imageFacts = {
  beam_arcsec: pair(positive).optional().describe("major,minor FWHM, in place of the header's"),
  beam_pa_deg: z.number().optional().describe("east of north, in place of the header's"),
  channel: z.int().min(0).optional().describe('search only this plane of a cube, from 0'),
  unit: z.enum(['Jy/beam', 'mJy/beam', 'uJy/beam']).optional().describe('in place of BUNIT'),
  pixel_arcsec: positive
    .optional()
    .describe("the size of a pixel; with centre_deg, in place of the header's coordinates"),
  centre_deg: skyPosition.optional().describe('RA,Dec of the middle pixel, with north up and east left'),
  frequency_hz: listOf(positive).optional().describe("of each channel that is searched, in place of the header's"),
  channel_beams_deg: z
    .array(z.tuple([z.number().min(0), z.number().min(0), z.number()]))
    .optional()
    .describe('likewise [major, minor, angle] for each'),
};

export const factsAgree = z.refine<ImageFacts>(({ pixel_arcsec, centre_deg }) => !pixel_arcsec === !centre_deg, {
  path: ['centre_deg'],
  message: 'goes with pixel_arcsec; give both or neither',
});

export const thresholds = {
  detection_sigma: positive.default(5).describe('an island must peak this far above the background'),
  island_sigma: positive.optional().describe('and extends down to this (default: 3, or detection_sigma if lower)'),
};

export interface Thresholds {
  detection_sigma: number;
  island_sigma?: number;
}

export function islandSigma({ island_sigma, detection_sigma }: Thresholds): number {
  return island_sigma ?? Math.min(3, detection_sigma);
}

export const thresholdsAgree = z.refine<Thresholds>((given) => islandSigma(given) <= given.detection_sigma, {
  path: ['island_sigma'],
  message: 'must not be above detection_sigma',
});

export const findParameters = z
  .strictObject({
    profile: z
      .enum(['continuum', 'compact'])
      .default('continuum')
      .describe('compact does not search for faint, wide emission, and joins fewer Gaussians'),
    background: z.enum(['estimated', 'zero']).default('estimated').describe('what to subtract'),
    ...thresholds,
    export: listOf(z.enum(EXPORTS))
      .default([])
      .describe(`further products: ${EXPORTS.join(',')}`),
    noise_jy: positive.optional().describe('a constant RMS per beam of one plane, in place of the estimate'),
    map_axes: z
      .literal([2, 4])
      .default(2)
      .describe('4 writes all maps as PyBDSF does: floats, with STOKES and FREQ axes'),
    ...imageFacts,
  })
  .check(factsAgree, thresholdsAgree);

const byQuantity = z.partialRecord(z.enum(Object.keys(QUANTITIES) as QuantityName[]), z.string().min(1)).default({});

export const tableParameters = z.strictObject({
  hdu: z
    .union([z.int().min(1), z.string()])
    .optional()
    .describe('the number or name of a FITS table (default: the first with positions)'),
  columns: byQuantity.describe(`the column that holds each of ${Object.keys(QUANTITIES).join(', ')}`),
  units: byQuantity.describe("their units, in place of the table's"),
  role: plainName.default('sources').describe('the role to convert'),
  truth: z.boolean().default(false).describe('whether that role is truth'),
});

export const INJECTED_LEVELS = [3, 4, 5, 6, 7, 10, 20, 50];

export const truthParameters = z.strictObject({
  radius_arcsec: positive.optional().describe("the matching radius (default: the beam's major axis)"),
  snr_levels: listOf(positive)
    .default([5, 6, 7, 10, 20, 50])
    .describe('completeness is given from each of these, and between neighbours'),
  accuracy_snr: z.number().min(0).default(10).describe('position and flux errors use true sources from this SNR'),
});

export type SkyParameters = z.output<typeof skyParameters>;
export type FindParameters = z.output<typeof findParameters>;
export type TableParameters = z.output<typeof tableParameters>;
export type TruthParameters = z.output<typeof truthParameters>;
