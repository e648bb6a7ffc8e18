import { median } from 'simple-statistics';
import { expect, test } from 'vitest';
import { findSources } from '../../src/radio.js';
import {
  imageLike,
  nearest,
  readDiagnostics,
  readPixels,
  readRows,
  series,
  simulate,
  width,
} from '../support/radio.js';

test('forced fluxes are unbiased with honest errors, far below the threshold too', async () => {
  const { space, image, truth } = await simulate({ size: 2000, sources: 2000, snr: [0.5, 30], resolved_fraction: 0 });
  const forced = readRows((await findSources(image, { out: space.path('found'), positions: truth })).outputs.forced);
  const pulls = readRows(truth).map(
    ({ Peak_flux }, row) => (forced[row].Peak_flux - Peak_flux) / forced[row].E_Peak_flux,
  );
  expect(Math.abs(median(pulls))).toBeLessThan(0.1);
  expect(Math.abs(width(pulls) - 1)).toBeLessThan(0.08);
});

test('forced positions keep their order, share blends, ignore neighbours, and have no flux where there is no image', async () => {
  const placed = [
    [100, 100, 80],
    [103, 100, 40],
    [200, 100, 1000],
    [207, 100, 10],
    [50, 200, 30],
  ].map(([x, y, snr]) => ({ x, y, snr }));
  const { space, image, truth } = await simulate({ size: 256, placed, blanks: [{ x: [30, 70], y: [180, 220] }] });
  const lines = [1, 0, 3, 3, 4].map((row) => readRows(truth)[row]).map(({ RA, DEC }) => `a name;${RA};${DEC};unknown`);
  space.write('targets.csv', ['Name;ra;dec;Total_flux', ...lines, 'far;10;-60;'].join('\n'));
  expect((await space.cli(['radio', 'find', image, '--out', 'found', '--positions', 'targets.csv'])).code).toBe(0);
  const forced = readRows(space.path('found/forced.fits'));
  for (const [row, snr] of [40, 80, 10, 10].entries()) {
    expect(Math.abs(forced[row].Peak_flux - 1e-4 * snr)).toBeLessThan(3 * forced[row].E_Peak_flux);
    expect(forced[row].E_Peak_flux).toBeLessThan(2e-4);
  }
  expect(forced.slice(4).map(({ Position_id, Peak_flux }) => [Position_id, Peak_flux])).toEqual([
    [4, Number.NaN],
    [5, Number.NaN],
  ]);
});

test('a cube gives each source its flux in each channel, under that beam, and its spectral index', async () => {
  const frequenciesHz = series(6, (channel) => 120e6 + 10e6 * channel);
  const sources = series(144, (i) => ({
    x: 40.3 + 60 * (i % 12),
    y: 39.6 + 60 * Math.floor(i / 12),
    index: [-1.5, -0.7, 0.5][i % 3],
    own: i % 2 ? 9 : 0,
  }));
  const fluxOf = ({ index }, frequencyHz) => 60e-4 * (frequencyHz / 140e6) ** index;
  const beamsPx = frequenciesHz.map((frequencyHz) => (5 * 140e6) / frequencyHz);
  const planes = await Promise.all(
    frequenciesHz.map((frequencyHz, channel) => {
      const beam = (beamsPx[channel] / 2.35482) ** 2;
      const placed = sources.map(({ x, y, own, ...source }) => ({
        x,
        y,
        snr: (1e4 * fluxOf(source, frequencyHz) * beam) / (beam + own),
        sigma_px: Math.sqrt(beam + own),
      }));
      const blanks = channel === 2 ? [{ x: [0, 739], y: [0, 739] }] : [];
      return simulate({ size: 740, beam_px: beamsPx[channel], placed, blanks, seed: channel + 1 });
    }),
  );
  const [{ space, image, truth }] = planes;
  const beamCards = beamsPx.flatMap((px, channel) => ['BMAJ', 'BMIN'].map((name) => [name + (channel + 1), px / 2400]));
  const cards = { CTYPE3: 'FREQ', CUNIT3: 'MHz', CRVAL3: 130, CRPIX3: 2, CDELT3: 10, ...Object.fromEntries(beamCards) };
  const cube = space.write(
    'cube.fits',
    imageLike(
      image,
      planes.flatMap((plane) => [...readPixels(plane.image).values]),
      cards,
    ),
  );
  const { outputs } = await findSources(cube, { out: space.path('found'), positions: truth });

  const gaussians = readRows(outputs.gaussians);
  const rows = readRows(outputs.sources);
  const pairs = sources.map((source) => [
    source,
    rows[nearest(gaussians, { Xposn: source.x, Yposn: source.y }).Source_id],
  ]);
  for (const channel of [1, 2, 4, 6]) {
    const frequencyHz = frequenciesHz[channel - 1];
    expect(rows[0][`Freq_ch${channel}`]).toBe(frequencyHz);
    const ratios = pairs.map(([source, row]) => row[`Total_flux_ch${channel}`] / fluxOf(source, frequencyHz));
    expect(Math.abs(median(ratios) - 1), `channel ${channel}`).toBeLessThan(0.015);
  }
  const pulls = pairs.map(([{ index }, row]) => (row.Spec_Indx - index) / row.E_Spec_Indx);
  expect(Math.abs(median(pairs.map(([{ index }, row]) => row.Spec_Indx - index)))).toBeLessThan(0.03);
  expect(Math.abs(width(pulls) - 1)).toBeLessThan(0.2);
  expect(rows[0].Total_flux_ch3).toBeNaN();
  expect(readDiagnostics(outputs).image.assumptions).toEqual([expect.stringMatching(/left out: 2$/)]);
  const [forced] = readRows(outputs.forced);
  expect(Math.abs(forced.Spec_Indx - sources[0].index)).toBeLessThan(3 * forced.E_Spec_Indx);

  const single = await findSources(cube, { out: space.path('single'), channel: 5 });
  expect(readDiagnostics(single.outputs).image).toMatchObject({
    frequencyHz: 170e6,
    beam: { majorDeg: beamsPx[5] / 2400 },
  });
});
