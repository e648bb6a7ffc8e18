import { readPixels, series, simulate } from './radio.js';

const around = (centre, radius, turns) => ({
  x: centre + radius * Math.cos(2 * Math.PI * turns),
  y: centre + radius * Math.sin(2 * Math.PI * turns),
});

export const EXTENDED_SKIES = {
  'three ellipses': {
    size: 512,
    placed: [
      { x: 128, y: 128, snr: 40, sigma_px: [6.4, 5.1] },
      { x: 360, y: 150, snr: 30, sigma_px: [12.7, 10.2], angle_deg: 30 },
      { x: 256, y: 380, snr: 25, sigma_px: [14, 3], angle_deg: 120 },
    ],
  },
  'a filament and a ring': {
    size: 512,
    placed: [
      ...series(8, (i) => ({ x: 80 + 18 * i, y: 120 + 9 * i, snr: 15, sigma_px: [5, 2], angle_deg: 26.6 })),
      ...series(8, (i) => ({ ...around(360, 40, i / 8), snr: 20 })),
    ],
  },
  'a disc with knots': {
    size: 1024,
    placed: [
      { x: 512, y: 512, snr: 40, sigma_px: [45, 35], angle_deg: 30 },
      ...series(16, (i) => ({ ...around(512, 30 + 10 * i, i / 16), snr: 50, sigma_px: 10 })),
      ...[
        [512, 512, 300],
        [150, 150, 40],
        [880, 860, 40],
      ].map(([x, y, snr]) => ({ x, y, snr })),
    ],
  },
  'a giant in a crowd': {
    size: 1024,
    sources: 334,
    placed: [{ x: 300, y: 700, snr: 150, sigma_px: [70, 45], angle_deg: 30 }],
  },
};

/** Against the ideal mask: the emission, without noise, from three times the noise up. */
export async function maskQuality(sky, maskPath) {
  const ideal = readPixels((await simulate({ ...sky, noise: 'none' })).image).values.map((value) => value >= 3e-4);
  const mask = readPixels(maskPath).values;
  const count = (values) => values.reduce((sum, value) => sum + value, 0);
  const shared = count(mask.map((value, pixel) => value * ideal[pixel]));
  return { coverage: shared / count(ideal), precision: shared / count(mask) };
}
