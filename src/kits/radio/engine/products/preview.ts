import { writeFileSync } from 'node:fs';
import { encode } from 'fast-png';
import { type Gaussian, onLattice, toAxes } from '../../../../numerics/geometry.js';
import { withScratch } from '../../../../numerics/memory.js';
import { standardise } from '../../../../numerics/plane.js';
import { rasterBox, readWindow, toLattice } from '../../formats/raster.js';
import { FWHM_PER_SIGMA } from '../../model/beam.js';
import type { Field } from '../field.js';
import { noiseReader } from '../noise/noise-map.js';

const LARGEST_PREVIEW_PX = 2048;
const SMALLEST_PREVIEW_PX = 512;
/** Black and white, in sigmas. Between them the scale is linear in the noise and logarithmic above it. */
const STRETCH = { from: Math.asinh(-3 / 2), to: Math.asinh(100 / 2) };
const LEAST_MARK_RADIUS_PX = 4;

const GREYS = 254;
const [BLANK, MARK] = [GREYS, GREYS + 1];
const PALETTE = [
  ...Array.from({ length: GREYS }, (_, level) => Array<number>(3).fill(Math.round((255 * level) / (GREYS - 1)))),
  [24, 32, 72],
  [255, 128, 0],
];

/** The image in units of its noise, with y upwards, and around each Gaussian an ellipse twice its size. */
export function writePreview(path: string, { survey: { raster }, noise }: Field, model: Iterable<Gaussian>): void {
  const longestPx = Math.max(raster.width, raster.height);
  const step = Math.min(Math.ceil(longestPx / LARGEST_PREVIEW_PX), raster.width, raster.height);
  const zoom = Math.ceil(SMALLEST_PREVIEW_PX / longestPx);
  const lattice = toLattice(raster, step);
  const [width, height] = [zoom * lattice.width, zoom * lattice.height];
  const data = new Uint8Array(width * height);

  withScratch(() => {
    const box = rasterBox(lattice);
    const { background, rms } = noiseReader(noise, box, step)(box);
    const { data: sigmas, stride } = standardise(readWindow(lattice, box), background, rms);
    for (let y = 0; y < height; y++) {
      for (let x = 0; x < width; x++) {
        const value = sigmas[Math.floor(y / zoom) * stride + Math.floor(x / zoom)];
        const level = (Math.asinh(value / 2) - STRETCH.from) / (STRETCH.to - STRETCH.from);
        data[(height - 1 - y) * width + x] = Number.isNaN(level)
          ? BLANK
          : (GREYS - 1) * Math.min(1, Math.max(0, level));
      }
    }
  });

  for (const gaussian of model) {
    const { x, y, shape } = onLattice(gaussian, step);
    const { majorVariance, minorVariance, angleRad } = toAxes(shape);
    const [major, minor] = [majorVariance, minorVariance].map((variance) =>
      Math.max(LEAST_MARK_RADIUS_PX, zoom * FWHM_PER_SIGMA * Math.sqrt(variance)),
    );
    const [cos, sin] = [Math.cos(angleRad), Math.sin(angleRad)];
    for (let turnRad = 0; turnRad < 2 * Math.PI; turnRad += 0.7 / major) {
      const [along, across] = [major * Math.cos(turnRad), minor * Math.sin(turnRad)];
      const column = Math.floor(zoom * (x + 0.5) + along * cos - across * sin);
      const row = height - 1 - Math.floor(zoom * (y + 0.5) + along * sin + across * cos);
      if (column >= 0 && column < width && row >= 0 && row < height) data[row * width + column] = MARK;
    }
  }
  writeFileSync(
    path,
    encode({ width, height, data, channels: 1, depth: 8, palette: PALETTE }, { zlib: { level: 1 } }),
    { flag: 'wx' },
  );
}
