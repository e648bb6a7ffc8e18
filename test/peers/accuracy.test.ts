import { median } from 'simple-statistics';
import { beforeAll, expect, test } from 'vitest';
import { seededUniform } from '../../src/numerics/random.js';
import { findSources, scoreSources } from '../../src/radio.js';
import { EXTENDED_SKIES, maskQuality } from '../support/extended-skies.js';
import { readRows, series, simulate, simulateAndFind, width } from '../support/radio.js';

const SEEDS = [1, 2, 3];
const SIDE = 45;
const SPACING_PX = 40;
const SNR_BINS = [
  [5, 6],
  [6, 7],
  [7, 10],
  [10, 20],
  [20, 40],
];
/** A source half a beam wide, once the beam has blurred it. */
const HALF_BEAM_SIGMAS_PX = [5, 4].map((beamPx) => Math.hypot(beamPx, Math.sqrt(20) / 2) / 2.35482);

function skyOf(seed) {
  const uniform = seededUniform(seed, 'accuracy');
  const place = (slot) => SPACING_PX * (slot + uniform(0.4, 0.6));
  const placed = series(SIDE * SIDE, (i) => ({
    x: place(i % SIDE),
    y: place(Math.floor(i / SIDE)),
    snr: 4 * 10 ** uniform(0, 1),
    sigma_px: i % 5 === 0 ? HALF_BEAM_SIGMAS_PX : undefined,
  }));
  return { size: SIDE * SPACING_PX, placed, seed };
}

async function runPybdsf({ space, image }, settings = 'default') {
  const { stdout } = await space.cli(['radio', 'pybdsf', image, '--settings', settings, '--out', 'pybdsf', '--json']);
  return JSON.parse(stdout).outputs;
}

/** Each true source with the row within a beam of it, if there is one. */
function pairUp(truth, rows) {
  const offsetsPx = (source, row) =>
    [(row.RA - source.RA) * Math.cos((source.DEC * Math.PI) / 180), row.DEC - source.DEC].map((deg) => deg * 2400);
  return truth.map((source) => {
    const row = rows.find(
      (each) => Math.abs(each.DEC - source.DEC) < 5 / 2400 && Math.hypot(...offsetsPx(source, each)) < 5,
    );
    return {
      source,
      row,
      offsetsPx: row && offsetsPx(source, row),
      isPoint: source.Total_flux < 1.01 * source.Peak_flux,
    };
  });
}

function summarise(fields) {
  const pairs = fields.flatMap((field) => field.pairs);
  const within = ([least, below]) => pairs.filter(({ source }) => source.SNR >= least && source.SNR < below);
  const found = (range, points) => within(range).filter(({ row, isPoint }) => row && isPoint === points);
  const ratios = (some) => some.map(({ source, row }) => row.Total_flux / source.Total_flux - 1);
  const share = (some, holds) => some.filter(holds).length / some.length;
  const sum = (name) => fields.reduce((total, { score }) => total + score[name], 0);
  const bright = found([10, 40], true);
  return {
    detections: sum('found_sources'),
    reliability: sum('matched_sources') / sum('found_sources'),
    completeness: SNR_BINS.map((bin) => share(within(bin), ({ row }) => row)),
    binSizes: SNR_BINS.map((bin) => within(bin).length),
    pointScatter: width(ratios(found([10, 20], true))),
    pointBias: median(ratios(found([10, 20], true))),
    pointsCalledResolved: share(found([0, 40], true), ({ row }) => row.DC_Maj > 0),
    halfBeamBias: [
      [10, 20],
      [20, 40],
    ].map((bin) => median(ratios(found(bin, false)))),
    isolatedPoints: bright.length,
    pulls: [
      width(bright.map(({ row, offsetsPx }) => offsetsPx[0] / (2400 * row.E_RA))),
      width(bright.map(({ row, offsetsPx }) => offsetsPx[1] / (2400 * row.E_DEC))),
      width(bright.map(({ source, row }) => (row.Total_flux - source.Total_flux) / row.E_Total_flux)),
    ],
    rmsError: median(bright.map(({ row }) => row.Isl_rms)) / 1e-4 - 1,
  };
}

const figures = {};
beforeAll(async () => {
  const fields = { continuum: [], compact: [], pybdsf: [] };
  await Promise.all(
    SEEDS.map(async (seed) => {
      const sky = await simulate(skyOf(seed));
      for (const [finder, results] of Object.entries(fields)) {
        const { sources } =
          finder === 'pybdsf'
            ? await runPybdsf(sky)
            : (await findSources(sky.image, { out: sky.space.path(finder), profile: finder })).outputs;
        results.push({
          pairs: pairUp(readRows(sky.truth), readRows(sources)),
          score: await scoreSources(sources, sky.truth),
        });
      }
    }),
  );
  for (const [finder, results] of Object.entries(fields)) figures[finder] = summarise(results);
  if (process.env.TRUTHGATE_FIGURES) console.log(JSON.stringify(figures));
}, 600_000);

test.each(['continuum', 'compact'])('%s is as complete as PyBDSF, and measures better', (profile) => {
  const [ours, theirs] = [figures[profile], figures.pybdsf];
  expect([ours.detections > 2000, ours.isolatedPoints > 1000]).toEqual([true, true]);
  for (const [bin, share] of theirs.completeness.entries()) {
    const samplingError = Math.sqrt((share * (1 - share) + 0.001) / theirs.binSizes[bin]);
    expect(ours.completeness[bin], `SNR ${SNR_BINS[bin]}`).toBeGreaterThan(share - samplingError);
  }
  expect(ours.reliability).toBeGreaterThan(0.995);
  expect(ours.pointScatter / theirs.pointScatter).toBeLessThan(0.75);
  expect(ours.pointsCalledResolved).toBeLessThan(0.03);
  // Taken for points, they would all read 11% low.
  expect(ours.halfBeamBias[1]).toBeGreaterThan(-0.05);
  expect(Math.abs(ours.rmsError)).toBeLessThan(0.015);
  for (const pull of ours.pulls) expect(Math.abs(pull - 1)).toBeLessThan(0.1);
});

// PyBDSF takes many minutes on these.
test.runIf(process.env.TRUTHGATE_FIGURES).each(Object.entries(EXTENDED_SKIES))(
  '%s: our mask is as near the ideal as that of PyBDSF',
  async (name, sky) => {
    const ours = await maskQuality(sky, (await simulateAndFind(sky)).outputs.mask);
    const theirs = await maskQuality(sky, (await runPybdsf(await simulate(sky), 'rapthor')).mask);
    console.log(JSON.stringify({ name, ours, theirs }));
    expect(ours.coverage * ours.precision).toBeGreaterThan(0.95 * theirs.coverage * theirs.precision);
  },
  3_600_000,
);
