import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { mean, quantile } from 'simple-statistics';
import { singlePath } from '../../../core/artifact.js';
import type { Context, Products } from '../../../core/component.js';
import { InputError } from '../../../core/errors.js';
import { type Measurement, type Metrics, measured } from '../../../core/metric.js';
import { withScratch } from '../../../numerics/memory.js';
import { readAxes } from '../formats/fits-axes.js';
import { headerBeam } from '../formats/fits-beam.js';
import { type ImageHdu, toRaster } from '../formats/fits-image.js';
import { readWcs, statedEquinox } from '../formats/fits-wcs.js';
import { withPaddingBlank } from '../formats/padding.js';
import { readWindow } from '../formats/raster.js';
import { readSourceList, type SourceList } from '../formats/source-list.js';
import { withUnpacking } from '../formats/unpack.js';
import { dot, RADIAN_DEG, toVector, triadAt } from '../model/sphere.js';
import { inPixels, Wcs } from '../model/wcs.js';
import type { TruthParameters } from '../parameters.js';
import { type Backdrop, drawScoring, writeBackdrop } from './figures.js';
import { matchSources, type Pair } from './match.js';
import { type Control, completenessRanges } from './metrics.js';
import { writeSpoiled } from './spoil.js';

interface Evidence {
  found: SourceList;
  truth: SourceList;
  image?: Observation;
  beamDeg?: number;
  radiusDeg: number;
}

async function gather(parameters: TruthParameters, context: Context, picturePath?: string): Promise<Evidence> {
  const found = readSourceList(singlePath(context.inputs, 'sources'));
  const truth = readSourceList(singlePath(context.truth, 'sources'));
  const unplaced = truth.raDeg.findIndex((ra, row) => !Number.isFinite(ra + truth.decDeg[row]));
  if (unplaced >= 0) throw new InputError(`${truth.path}: true source ${unplaced + 1} has no position`);
  const image = await withUnpacking({ ...context, folder: tmpdir() }, async (findPlainImage) =>
    context.inputs.image
      ? observe(await findPlainImage(singlePath(context.inputs, 'image')), truth, picturePath)
      : undefined,
  );
  const [first, ...others] = [truth, found, image].filter((file) => file?.equinox);
  const other = others.find((file) => file?.equinox !== first?.equinox);
  if (first && other)
    throw new InputError(
      `${other.path} has the equinox ${other.equinox}, but ${first.path} has ${first.equinox}; convert one of them`,
    );
  const beamDeg = truth.beamMajorDeg ?? image?.beamDeg;
  const radiusDeg = parameters.radius_arcsec ? parameters.radius_arcsec / 3600 : beamDeg;
  if (!radiusDeg)
    throw new InputError(`${truth.path} states no beam to match within; give radius_arcsec, or the image`);
  return { found, truth, image, beamDeg, radiusDeg };
}

export async function spoil(control: Control, parameters: TruthParameters, context: Context): Promise<string> {
  const { found, radiusDeg } = await gather(parameters, context);
  const path = join(context.folder, 'spoiled.fits');
  writeSpoiled(path, found, control, radiusDeg);
  return path;
}

export async function run(parameters: TruthParameters, context: Context): Promise<Products> {
  const { wantsFigures, folder } = context;
  const { found, truth, image, beamDeg, radiusDeg } = await gather(
    parameters,
    context,
    wantsFigures ? join(folder, 'sky.png') : undefined,
  );
  const pairs = matchSources(truth, found, radiusDeg);
  const counted = Array.from(truth.raDeg.keys()).filter((row) => image?.shows[row] ?? true);
  const brightPairs = pairs.filter(
    ({ left }) => (image?.shows[left] ?? true) && !((truth.snr?.[left] ?? Infinity) < parameters.accuracy_snr),
  );
  const { metrics, totals } = recovery(truth, counted, found, pairs, parameters);
  const figures = wantsFigures ? drawScoring({ truth, found, pairs, counted }, image?.backdrop) : [];
  return {
    metrics: { ...metrics, ...accuracy(truth, found, brightPairs, beamDeg) },
    totals: { ...totals, position_coverage: 2 * brightPairs.length },
    figures,
  };
}

interface Observation {
  path: string;
  beamDeg?: number;
  equinox?: number;
  /** For each true source, whether its centre is on a valid pixel. */
  shows: boolean[];
  backdrop?: Backdrop;
}

function observe(hdu: ImageHdu, truth: SourceList, picturePath?: string): Observation {
  const { sky, stokes, channels } = readAxes(hdu);
  const coordinates = readWcs(hdu.header, sky);
  const wcs = new Wcs(coordinates);
  const beamDeg = headerBeam(hdu.header).majorDeg;
  const stored = toRaster(hdu, sky, stokes);
  const raster = beamDeg ? withPaddingBlank(stored, inPixels(beamDeg, coordinates)) : stored;
  // In a cube, the first plane need not be the one that was searched, so its blanks say nothing.
  const isCube = channels !== undefined;
  const shows = Array.from(truth.raDeg, (ra, row) => {
    const [x, y] = wcs.toPixel(ra, truth.decDeg[row]).map(Math.round);
    if (!(x >= 0 && x < raster.width && y >= 0 && y < raster.height)) return false;
    return (
      isCube || withScratch(() => !Number.isNaN(readWindow(raster, { x0: x, y0: y, x1: x + 1, y1: y + 1 }).data[0]))
    );
  });
  const backdrop = picturePath ? writeBackdrop(picturePath, raster, wcs) : undefined;
  return {
    backdrop,
    path: hdu.header.path,
    beamDeg,
    equinox: coordinates.galactic ? 2000 : statedEquinox(hdu.header),
    shows,
  };
}

function recovery(
  truth: SourceList,
  counted: number[],
  found: SourceList,
  pairs: Pair[],
  parameters: TruthParameters,
): Pick<Products, 'metrics' | 'totals'> {
  const matched = new Set(pairs.map(({ left }) => left));
  const recovered = (rows: number[]): number => rows.filter((row) => matched.has(row)).length;
  const totals: Record<string, number> = { completeness: counted.length, reliability: found.count };
  const { snr } = truth;
  const unrated = snr && counted.some((row) => Number.isNaN(snr[row]));
  const bySnr = completenessRanges(parameters).map(({ name, least, below }) => {
    if (!snr) return [name, { unavailable: 'the truth has no SNR column, nor Peak_flux and Isl_rms' }];
    if (unrated) return [name, { unavailable: 'some true sources have no SNR' }];
    const rows = counted.filter((row) => snr[row] >= least && snr[row] < below);
    totals[name] = rows.length;
    return [name, measured(recovered(rows) / rows.length, 'no true source has such an SNR')];
  });
  const metrics = {
    true_sources: counted.length,
    found_sources: found.count,
    matched_sources: recovered(counted),
    false_sources: found.count - pairs.length,
    completeness: measured(recovered(counted) / counted.length, 'there is no true source'),
    ...Object.fromEntries(bySnr),
    reliability: measured(pairs.length / found.count, 'nothing was found'),
  };
  return { metrics, totals };
}

function accuracy(truth: SourceList, found: SourceList, pairs: Pair[], beamDeg: number | undefined): Metrics {
  const statistic = (values: number[] | string, measure: (values: number[]) => number): Measurement => {
    if (typeof values === 'string') return { unavailable: values };
    return values.length > 0
      ? measured(measure(values))
      : { unavailable: 'no true source from accuracy_snr up was found' };
  };
  const median = (values: number[]): number => quantile(values, 0.5);
  const scatter = (values: number[]): number => (quantile(values, 0.84) - quantile(values, 0.16)) / 2;
  const fluxErrors = (field: 'totalFluxJy' | 'peakFluxJy', column: string): number[] | string => {
    const [measuredJy, trueJy] = [found[field], truth[field]];
    if (!measuredJy || !trueJy) return `the ${measuredJy ? 'truth' : 'catalogue'} has no ${column} column`;
    const errors = pairs.map(({ left, right }) => measuredJy[right] / trueJy[left] - 1);
    // Leaving them out would let a finder pass by giving up on its hard cases.
    return errors.every(Number.isFinite) ? errors : `some matched sources have no ${column}`;
  };
  const offsetsBeams = beamDeg
    ? pairs.map(({ offsetDeg }) => offsetDeg / beamDeg)
    : 'neither the truth nor an image states the beam';
  const { raErrorDeg, decErrorDeg } = found;
  // An error that is missing covers nothing.
  const covered =
    raErrorDeg && decErrorDeg
      ? pairs.flatMap(({ left, right }) => {
          const direction = toVector(found.raDeg[right] / RADIAN_DEG, found.decDeg[right] / RADIAN_DEG);
          const { east, north } = triadAt(truth.raDeg[left], truth.decDeg[left]);
          const [eastDeg, northDeg] = [east, north].map((axis) => Math.abs(dot(direction, axis)) * RADIAN_DEG);
          return [Number(eastDeg <= raErrorDeg[right]), Number(northDeg <= decErrorDeg[right])];
        })
      : 'the catalogue has no E_RA and E_DEC columns in a known unit';
  const [total, peak] = [fluxErrors('totalFluxJy', 'Total_flux'), fluxErrors('peakFluxJy', 'Peak_flux')];
  return {
    position_error_median_beams: statistic(offsetsBeams, median),
    position_error_p95_beams: statistic(offsetsBeams, (values) => quantile(values, 0.95)),
    position_error_median_arcsec: statistic(
      pairs.map(({ offsetDeg }) => offsetDeg * 3600),
      median,
    ),
    position_coverage: statistic(covered, mean),
    flux_bias: statistic(total, median),
    flux_scatter: statistic(total, scatter),
    peak_flux_bias: statistic(peak, median),
    peak_flux_scatter: statistic(peak, scatter),
  };
}
