import { type Gaussian, onLattice, toAxes } from '../../../../numerics/geometry.js';
import { withScratch } from '../../../../numerics/memory.js';
import { standardise } from '../../../../numerics/plane.js';
import { drawSky, MARK, writePicture } from '../../formats/picture.js';
import { rasterBox, readWindow, toLattice } from '../../formats/raster.js';
import { FWHM_PER_SIGMA } from '../../model/beam.js';
import type { Field } from '../field.js';
import { noiseReader } from '../noise/noise-map.js';

const LARGEST_PREVIEW_PX = 2048;
const SMALLEST_PREVIEW_PX = 512;
const LEAST_MARK_RADIUS_PX = 4;

/** The image in units of its noise, with y upwards, and around each Gaussian an ellipse twice its size. */
export function writePreview(path: string, { survey: { raster }, noise }: Field, model: Iterable<Gaussian>): void {
  const longestPx = Math.max(raster.width, raster.height);
  const step = Math.min(Math.ceil(longestPx / LARGEST_PREVIEW_PX), raster.width, raster.height);
  const zoom = Math.ceil(SMALLEST_PREVIEW_PX / longestPx);
  const lattice = toLattice(raster, step);
  const [width, height] = [zoom * lattice.width, zoom * lattice.height];
  const picture = withScratch(() => {
    const box = rasterBox(lattice);
    const { background, rms } = noiseReader(noise, box, step)(box);
    const { data: sigmas, stride } = standardise(readWindow(lattice, box), background, rms);
    return drawSky(width, height, (x, y) => sigmas[Math.floor(y / zoom) * stride + Math.floor(x / zoom)]);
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
      if (column >= 0 && column < width && row >= 0 && row < height) picture.data[row * width + column] = MARK;
    }
  }
  writePicture(path, picture);
}
