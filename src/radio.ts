import type * as z from 'zod';
import type { Metrics } from './core/metric.js';
import { type CallOptions, callComponent } from './execute/in-process.js';
import { filter, find, sky, truth } from './kits/radio/components.js';
import type { FILTER_ROLES, filterParameters } from './kits/radio/filter/declaration.js';
import { radioKit } from './kits/radio/kit.js';
import type { findParameters, skyParameters, truthParameters } from './kits/radio/parameters.js';
import type { FindRole, USUAL_ROLES } from './kits/radio/products.js';

export type SkyOptions = z.input<typeof skyParameters> & CallOptions & { out: string };
export type FindOptions = z.input<typeof findParameters> &
  Omit<CallOptions, 'seed'> & {
    out: string;
    /** An RMS map on the image's grid, in place of the estimate. */
    rms_map?: string;
    /** A flat-noise image, whose RMS is estimated too. */
    flat_image?: string;
    /** A table of RA and DEC at which to measure fluxes. */
    positions?: string;
  };
export type ScoreOptions = z.input<typeof truthParameters> & {
  /** Supplies the beam, and leaves out true sources that lie outside it. */
  image?: string;
};

export interface Result<Role extends string, OptionalRole extends string = never> {
  metrics: Metrics;
  /** Absolute paths by role. */
  outputs: Record<Role, string> & Partial<Record<OptionalRole, string>>;
  warnings?: string[];
}

export type FindResult = Result<(typeof USUAL_ROLES)[number], FindRole>;

export type FilterOptions = z.input<typeof filterParameters> &
  Omit<CallOptions, 'seed'> & { out: string } & Partial<
    Record<'true_sky_image' | 'true_model' | 'apparent_model' | 'bright_model' | 'vertices' | 'mask', string>
  >;

function givenFiles(paths: Record<string, string | undefined>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(paths).flatMap(([name, path]) => (path === undefined ? [] : [[name.replaceAll('_', '-'), path]])),
  );
}

/**
 * Simulates an image and the list of its sources.
 *
 * @example
 * const { outputs } = await simulateSky({ out: 'sky', size: 1024, sources: 200, seed: 7 });
 */
export async function simulateSky(options: SkyOptions): Promise<Result<'image' | 'truth.sources'>> {
  const { out, threads, memory, seed, signal, ...parameters } = options;
  return (await callComponent([radioKit], sky, { parameters, out, threads, memory, seed, signal })) as Result<string>;
}

/**
 * Finds and measures the sources in a FITS image.
 *
 * @example
 * const { metrics, outputs } = await findSources('field.fits', { out: 'found', detection_sigma: 6 });
 */
export async function findSources(image: string, options: FindOptions): Promise<FindResult> {
  const { out, threads, memory, signal, rms_map, flat_image, positions, ...parameters } = options;
  const inputs = givenFiles({ image, rms_map, flat_image, positions });
  return (await callComponent([radioKit], find, {
    parameters,
    inputs,
    out,
    threads,
    memory,
    signal,
  })) as FindResult;
}

/**
 * Keeps and groups a sky model's components by the islands of a flat-noise image, and writes the files that Rapthor expects.
 *
 * @example
 * const { metrics } = await filterSkyModel('sector.fits', { out: 'filtered', true_model: 'sources-pb.txt' });
 */
export async function filterSkyModel(
  image: string,
  options: FilterOptions,
): Promise<Result<(typeof FILTER_ROLES)[number]>> {
  const {
    out,
    threads,
    memory,
    signal,
    true_sky_image,
    true_model,
    apparent_model,
    bright_model,
    vertices,
    mask,
    ...parameters
  } = options;
  const inputs = givenFiles({ image, true_sky_image, true_model, apparent_model, bright_model, vertices, mask });
  return (await callComponent([radioKit], filter, {
    parameters,
    inputs,
    out,
    threads,
    memory,
    signal,
  })) as Result<string>;
}

/**
 * Scores a catalogue against the true one. Both may be FITS, VOTable or text.
 *
 * @example
 * const { reliability } = await scoreSources('found/sources.fits', 'sky/truth.fits');
 */
export async function scoreSources(sources: string, trueSources: string, options: ScoreOptions = {}): Promise<Metrics> {
  const { image, ...parameters } = options;
  const inputs = { sources, ...(image && { image }) };
  return (await callComponent([radioKit], truth, { parameters, inputs, truth: { sources: trueSources } })).metrics;
}
