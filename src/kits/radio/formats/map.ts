// Maps that go with an image, such as its RMS or its mask.
import type { Runs } from '../../../numerics/regions.js';
import { Wcs } from '../model/wcs.js';
import { readAxes } from './fits-axes.js';
import { type ImageHdu, toRaster } from './fits-image.js';
import { hasSkyAxes, readWcs, requireEquinox, statedEquinox } from './fits-wcs.js';
import { readMask } from './mask.js';
import { inJanskys, type RadioImage } from './radio-image.js';
import { cropRaster, type Raster } from './raster.js';

const GRID_TOLERANCE_PX = 0.5;

/** Where the image's first pixel lies in the map, if their grids are the same. */
function offsetIn(map: Wcs, { wcs, width, height }: RadioImage): number[] | undefined {
  const image = new Wcs(wcs);
  const offsets = [
    [0.5, 0.5],
    [0.25, 0.5],
    [0.5, 0.25],
  ]
    .map(([across, up]) => [across * width, up * height])
    .filter(([x, y]) => image.isOnSky(x, y))
    .map(([x, y]) => map.toPixel(...image.toSky(x, y)).map((place, axis) => place - [x, y][axis]));
  const [dx, dy] = offsets[0]?.map(Math.round) ?? [0, 0];
  return offsets.every(([x, y]) => Math.hypot(x - dx, y - dy) <= GRID_TOLERANCE_PX) ? [dx, dy] : undefined;
}

/** The part of a map that covers the image, which may be a cut-out of it. One without sky axes must have the image's size. */
function openMap(hdu: ImageHdu, image: RadioImage, channel = Infinity): Raster {
  const { header } = hdu;
  const { sky, stokes, channels } = readAxes(hdu);
  if (channels && channel >= hdu.axes[channels - 1])
    throw header.refuse('a map must be one plane; choose one with --channel');
  if (!image.wcs.galactic) requireEquinox(header.path, statedEquinox(header), image.wcs);
  const raster = toRaster(hdu, sky, channels ? { ...stokes, [channels]: channel } : stokes);
  const { width, height } = image;
  const isSameSize = raster.width === width && raster.height === height;
  const [x0, y0] = (hasSkyAxes(header, sky)
    ? offsetIn(new Wcs(readWcs(header, sky)), image)
    : isSameSize && [0, 0]) || [-1, -1];
  if (x0 >= 0 && y0 >= 0 && x0 + width <= raster.width && y0 + height <= raster.height)
    return cropRaster(raster, { x0, y0, x1: x0 + width, y1: y0 + height });
  throw header.refuse(
    isSameSize
      ? "its pixels are not at the image's places on the sky; regrid it"
      : `a map must cover the image's ${width} by ${height} pixels, on the same grid; regrid it`,
  );
}

export function readMaskOn(hdu: ImageHdu, image: RadioImage): Runs {
  return readMask(openMap(hdu, image), hdu.header.path);
}

/** Read in Jy/beam. A map that states no unit, or the same as the image, has the image's. */
export function openFluxMap(hdu: ImageHdu, image: RadioImage, channel?: number): Raster {
  const stated = hdu.header.text('BUNIT');
  return inJanskys(
    openMap(hdu, image, channel),
    !stated || stated === image.statedUnit ? image.unit : stated,
    hdu.header,
  );
}
