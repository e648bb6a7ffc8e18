import { median, medianAbsoluteDeviation, standardDeviation } from 'simple-statistics';
import { type Figure, pointSeries, type Series } from '../../../core/figure.js';
import { groupBy } from '../../../core/group.js';
import { withScratch } from '../../../numerics/memory.js';
import { drawSky, writePicture } from '../formats/picture.js';
import { type Raster, rasterBox, readWindow, toLattice } from '../formats/raster.js';
import type { SourceList } from '../formats/source-list.js';
import type { Wcs } from '../model/wcs.js';
import type { Pair } from './match.js';

const LARGEST_SKY_PX = 512;
const SKY_GREYS = 24;
const NOISE_SAMPLES = 5000;
const SNR_BINS_PER_DECADE = 10;
const LEAST_PER_BIN = 15;

export interface Scoring {
  truth: SourceList;
  found: SourceList;
  pairs: readonly Pair[];
  /** The rows of the truth that count. */
  counted: readonly number[];
}

export interface Backdrop {
  path: string;
  wcs: Wcs;
  width: number;
  height: number;
}

/** Scaled by one noise for the whole image, so that uneven noise shows. */
export function writeBackdrop(path: string, raster: Raster, wcs: Wcs): Backdrop {
  const { width, height } = raster;
  const lattice = toLattice(raster, Math.min(Math.ceil(Math.max(width, height) / LARGEST_SKY_PX), width, height));
  withScratch(() => {
    const { data, stride } = readWindow(lattice, rasterBox(lattice));
    const count = lattice.width * lattice.height;
    const at = (index: number): number => data[Math.floor(index / lattice.width) * stride + (index % lattice.width)];
    // A large prime spreads the samples over rows and columns alike.
    const samples = Array.from({ length: NOISE_SAMPLES }, (_, sample) => at((sample * 104_729) % count)).filter(
      Number.isFinite,
    );
    if (samples.length === 0) samples.push(0);
    const [level, noise] = [
      median(samples),
      1.4826 * medianAbsoluteDeviation(samples) || standardDeviation(samples) || 1,
    ];
    writePicture(
      path,
      drawSky(lattice.width, lattice.height, (x, y) => (data[y * stride + x] - level) / noise, SKY_GREYS),
    );
  });
  return { path, wcs, width, height };
}

function skyFigure({ truth, found, pairs, counted }: Scoring, backdrop: Backdrop | undefined): Figure {
  const [matchedTruth, matchedFound] = [
    new Set(pairs.map(({ left }) => left)),
    new Set(pairs.map(({ right }) => right)),
  ];
  const marked = (
    name: string,
    mark: Series['mark'],
    { raDeg, decDeg }: SourceList,
    rows: readonly number[],
  ): Series => {
    const places = rows
      .map((row) => backdrop?.wcs.toPixel(raDeg[row], decDeg[row]) ?? [raDeg[row], decDeg[row]])
      .filter(([x, y]) => Number.isFinite(x + y));
    return pointSeries(`${name}: ${rows.length}`, mark, places);
  };
  const series = [
    marked(
      'found',
      'ring',
      truth,
      counted.filter((row) => matchedTruth.has(row)),
    ),
    marked(
      'missed',
      'square',
      truth,
      counted.filter((row) => !matchedTruth.has(row)),
    ),
    marked(
      'false',
      'cross',
      found,
      Array.from(found.raDeg.keys()).filter((row) => !matchedFound.has(row)),
    ),
  ];
  const title = 'Found, missed and false sources';
  if (!backdrop) return { title, chart: { x: { label: 'RA [deg]' }, y: { label: 'Dec [deg]' }, series } };
  const { path, width, height } = backdrop;
  return {
    title,
    image: path,
    chart: {
      x: { label: 'x [pixel]', range: [-0.5, width - 0.5] },
      y: { label: 'y [pixel]', range: [-0.5, height - 0.5] },
      series,
    },
  };
}

function completenessFigure({ truth: { snr }, pairs, counted }: Scoring): Figure[] {
  if (!snr) return [];
  const matched = new Set(pairs.map(({ left }) => left));
  const byBin = groupBy(
    counted.filter((row) => snr[row] > 0 && snr[row] < Infinity),
    (row) => Math.floor(SNR_BINS_PER_DECADE * Math.log10(snr[row])),
  );
  // A share of a handful says little, so a thin bin joins the next.
  const leastPerBin = Math.min(LEAST_PER_BIN, counted.length / 10);
  const bins: number[][] = [];
  for (const [, rows] of [...byBin].sort(([a], [b]) => a - b)) {
    const isThin = (bins.at(-1)?.length ?? Infinity) < leastPerBin;
    bins.push(((isThin && bins.pop()) || []).concat(rows));
  }
  const x = bins.map((rows) => median(rows.map((row) => snr[row])));
  const y = bins.map((rows) => rows.filter((row) => matched.has(row)).length / rows.length);
  const chart = {
    x: { label: 'true SNR', log: true },
    y: { label: 'share found', range: [-0.03, 1.03] as [number, number] },
    series: [{ label: '', mark: 'line' as const, x, y }],
  };
  return bins.length > 0 ? [{ title: 'Completeness against SNR', chart }] : [];
}

function fluxFigure({ truth, found, pairs }: Scoring): Figure[] {
  const [trueJy, foundJy, along] = [truth.totalFluxJy, found.totalFluxJy, truth.snr ?? truth.totalFluxJy];
  if (!trueJy || !foundJy || !along) return [];
  const shown = pairs.filter(({ left }) => along[left] > 0 && along[left] < Infinity);
  const series = [
    {
      label: '',
      mark: 'dot' as const,
      x: shown.map(({ left }) => along[left]),
      y: shown
        .map(({ left, right }) => foundJy[right] / trueJy[left])
        .map((ratio) => (Number.isFinite(ratio) ? ratio : null)),
    },
  ];
  const chart = {
    x: { label: truth.snr ? 'true SNR' : 'true flux [Jy]', log: true },
    y: { label: 'found over true flux' },
    series,
    rules: [{ y: 1 }],
  };
  return shown.length > 0 ? [{ title: 'Flux ratio', chart }] : [];
}

export function drawScoring(scoring: Scoring, backdrop: Backdrop | undefined): Figure[] {
  return [skyFigure(scoring, backdrop), ...completenessFigure(scoring), ...fluxFigure(scoring)];
}
