// Whether Rapthor would keep the same components with a finder's mask as with the reference's, and who is right if not.
import { join } from 'node:path';
import { type Paths, singlePath } from '../../../core/artifact.js';
import type { Context, Products } from '../../../core/component.js';
import { InputError } from '../../../core/errors.js';
import { groupBy } from '../../../core/group.js';
import { requireEquinox } from '../formats/fits-wcs.js';
import { Islands } from '../formats/mask.js';
import { readSourceList, type SourceList } from '../formats/source-list.js';
import { type AgreementParameters, agreementMetrics, STRATA } from './agreement-declarations.js';
import { agrees, type Decision, scoreGate, writeDecisions } from './decisions.js';
import { matchSources } from './match.js';
import { NegativeNoise } from './negative-noise.js';
import { cleanablePixels, distinct, holds, type Pixel, pixelsOf, strataTests, validRuns } from './populations.js';
import { idealMask, noiseOf, type Scene, significantRuns, withScene } from './scene.js';
import { Scores } from './scores.js';

export { spoil } from './spoil-maps.js';

/** Clear of the threshold, where the finders' estimates of the noise decide. */
const REAL_SIGMA = 7;
/** Rapthor's astrometry check. */
const MOST_MAJOR_DEG = 10 / 3600;
const MOST_ERROR_DEG = 2 / 3600;

function scorePatches(scores: Scores, fitted: readonly Decision[]): void {
  const shared = fitted.filter(({ ours, theirs }) => ours && theirs);
  const [byOurs, byTheirs] = [groupBy(shared, ({ ours }) => ours), groupBy(shared, ({ theirs }) => theirs)];
  const divided = (patches: Map<number, Decision[]>, side: 'ours' | 'theirs'): Set<number> =>
    new Set(
      [...patches]
        .filter(([, members]) => members.some((member) => member[side] !== members[0][side]))
        .map(([island]) => island),
    );
  const none = 'no component is kept by both';
  const [merged, split] = [divided(byOurs, 'theirs'), divided(byTheirs, 'ours')];
  scores.count('patch_agreement', shared, ({ ours, theirs }) => !merged.has(ours) && !split.has(theirs), none);
  scores.set('patches_merged', shared.length > 0 ? merged.size : Number.NaN, none);
  scores.set('patches_split', shared.length > 0 ? split.size : Number.NaN, none);
}

function scoreCuts(scores: Scores, ours: SourceList, theirs: SourceList, beamDeg: number): void {
  if (![ours, theirs].every((list) => list.deconvolvedMajorDeg && list.raErrorDeg && list.decErrorDeg)) return;
  const passes = ({ deconvolvedMajorDeg, raErrorDeg, decErrorDeg }: SourceList, row: number): boolean =>
    Number(deconvolvedMajorDeg?.[row]) < MOST_MAJOR_DEG &&
    Math.max(Number(raErrorDeg?.[row]), Number(decErrorDeg?.[row])) < MOST_ERROR_DEG;
  const pairs = matchSources(theirs, ours, beamDeg);
  const none = 'no source is in both catalogues';
  scores.count('cut_agreement', pairs, ({ left, right }) => passes(theirs, left) === passes(ours, right), none);
  scores.count('cut_kept', pairs, ({ right }) => passes(ours, right), none);
  scores.count('reference_cut_kept', pairs, ({ left }) => passes(theirs, left), none);
}

function score({ sky, found, truth, reference }: Scene, parameters: AgreementParameters, context: Context): Products {
  if (!found.mask || !reference.mask) throw new InputError('it needs the masks of the finder and of the reference');
  const read = (paths: Record<string, Paths> | undefined, role: string): SourceList | undefined => {
    const list = paths?.[role] ? readSourceList(singlePath(paths, role)) : undefined;
    if (list) requireEquinox(list.path, list.equinox, sky.image.wcs);
    return list;
  };
  const [ourSources, theirSources, trueSources] = [context.inputs, context.reference, context.truth].map((paths) =>
    read(paths, 'sources'),
  );
  const centres = [
    read(context.inputs, 'gaussians') ?? ourSources,
    read(context.reference, 'gaussians') ?? theirSources,
  ].map((list) => (list ? pixelsOf(list, sky) : []));
  const noise = truth.rms ? noiseOf(truth.rms) : new NegativeNoise(sky);
  const [ours, theirs, valid] = [new Islands(found.mask), new Islands(reference.mask), validRuns(sky)];
  const tests = strataTests(sky, noise, valid, [found.mask, reference.mask], centres);
  const real = idealMask(truth, parameters) ?? significantRuns(sky.raster, noise, REAL_SIGMA);
  const judge = (population: string, pixels: readonly (Pixel & { snr?: number })[]): Decision[] =>
    pixels
      .filter((pixel) => holds(valid, pixel))
      .map((pixel) => ({
        ...pixel,
        population,
        ours: ours.at(pixel.x, pixel.y),
        theirs: theirs.at(pixel.x, pixel.y),
        real: holds(real, pixel),
        strata: [parameters.sky, ...STRATA.filter((stratum) => tests[stratum](pixel))],
      }));
  // The finder's own centres alone could never show a loss.
  const populations = {
    fitted: judge('fitted', centres[1].length > 0 ? distinct(centres.flat()) : []),
    injected: judge(
      'injected',
      trueSources ? pixelsOf(trueSources, sky).map((pixel) => ({ ...pixel, snr: trueSources.snr?.[pixel.row] })) : [],
    ),
    cleanable: judge('cleanable', cleanablePixels(sky, noise)),
  };

  const scores = new Scores();
  scores.lack(Object.keys(agreementMetrics(parameters)), 'it needs both catalogues, with DC_Maj, E_RA and E_DEC');
  const strata = [...STRATA, parameters.sky];
  for (const [name, components] of Object.entries<Decision[]>(populations)) {
    scores.set(`${name}_components`, components.length);
    scores.count(`${name}_agreement`, components, agrees, 'there is no such component');
    for (const stratum of strata)
      scores.count(
        `${name}_agreement_${stratum}`,
        components.filter((component) => component.strata.includes(stratum)),
        agrees,
        'there is no such component',
      );
  }
  const decisions = [...populations.fitted, ...populations.injected];
  scoreGate(scores, decisions, strata, parameters);
  scorePatches(scores, populations.fitted);
  if (ourSources && theirSources) scoreCuts(scores, ourSources, theirSources, sky.beam.majorDeg);
  return { ...scores, outputs: { decisions: writeDecisions(join(context.folder, 'decisions.csv'), decisions) } };
}

export function run(parameters: AgreementParameters, context: Context): Promise<Products> {
  return withScene(context, (scene) => score(scene, parameters, context));
}
