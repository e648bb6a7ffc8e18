// Datasets that are made from a real image.
import { join } from 'node:path';
import { singlePath } from '../../../core/artifact.js';
import type { Context, Products } from '../../../core/component.js';
import { InputError } from '../../../core/errors.js';
import { type Box, boxArea, intersectBoxes } from '../../../numerics/geometry.js';
import { withScratch } from '../../../numerics/memory.js';
import { addGaussians, type Plane } from '../../../numerics/plane.js';
import { createImage } from '../formats/fits-image.js';
import type { ImageFacts } from '../formats/radio-image.js';
import { cropRaster, rasterBox, readWindow, stripsOf, writeWindow } from '../formats/raster.js';
import { openSkyPlane, planeCards, type SkyPlane } from '../formats/sky-plane.js';
import { withUnpacking } from '../formats/unpack.js';
import type { CutoutParameters, InjectParameters } from './declarations.js';
import { placeSources } from './placement.js';
import { writeTruth } from './truth-table.js';

function withPlane(context: Context, work: (sky: SkyPlane) => Products, facts?: ImageFacts): Promise<Products> {
  return withUnpacking(context, async (findPlainImage) =>
    work(openSkyPlane(await findPlainImage(singlePath(context.inputs, 'image')), facts)),
  );
}

function writeImage(
  folder: string,
  { raster, image, beam, frequencyHz }: SkyPlane,
  change = (plane: Plane): Plane => plane,
): { image: string } {
  const target = createImage(
    join(folder, 'image.fits'),
    raster.width,
    raster.height,
    -32,
    planeCards(image.wcs, beam, frequencyHz),
  );
  for (const strip of stripsOf(raster)) withScratch(() => writeWindow(target, change(readWindow(raster, strip))));
  return { image: target.path };
}

function boxOf({ size, at_px, at_deg }: CutoutParameters, { raster, wcs, image }: SkyPlane): Box {
  const whole = rasterBox(raster);
  const centre = at_px ?? (at_deg ? wcs.toPixel(...at_deg) : [raster.width >> 1, raster.height >> 1]);
  const [x, y] = centre.map(Math.round);
  if (!(x >= 0 && x < raster.width && y >= 0 && y < raster.height))
    throw new InputError(`${image.name}: ${at_px ?? at_deg} is outside its ${raster.width} by ${raster.height} pixels`);
  if (!size) return whole;
  const [x0, y0] = [x - (size[0] >> 1), y - (size[1] >> 1)];
  return intersectBoxes(whole, { x0, y0, x1: x0 + size[0], y1: y0 + size[1] });
}

export function cutOut(parameters: CutoutParameters, context: Context): Promise<Products> {
  const cut = (sky: SkyPlane): Products => {
    const box = boxOf(parameters, sky);
    const raster = cropRaster(sky.raster, box);
    const [x, y] = sky.image.wcs.referencePx;
    const image = { ...sky.image, wcs: { ...sky.image.wcs, referencePx: [x - box.x0, y - box.y0] as const } };
    const { size } = parameters;
    const warnings =
      size && boxArea(box) < size[0] * size[1]
        ? [`the cut-out reaches past the image, and so has only ${raster.width} by ${raster.height} pixels`]
        : undefined;
    return { outputs: writeImage(context.folder, { ...sky, raster, image }), warnings };
  };
  return withPlane(context, cut, parameters);
}

export function negate(_: object, context: Context): Promise<Products> {
  return withPlane(context, ({ raster, ...sky }) => {
    const negated = { ...raster, scale: -raster.scale, zero: -raster.zero, padding: raster.padding && -raster.padding };
    return { outputs: writeImage(context.folder, { ...sky, raster: negated }) };
  });
}

export function inject(parameters: InjectParameters, context: Context): Promise<Products> {
  return withPlane(context, (sky) => {
    const sources = placeSources(sky, parameters, context.seed);
    const perLevel = sources.length / parameters.snr_levels.length;
    return {
      outputs: writeImage(context.folder, sky, (plane) => addGaussians(plane, sources)),
      truth: { sources: writeTruth(join(context.folder, 'truth.fits'), sources, sky.image.wcs, sky.beamShape) },
      metrics: { injected_per_level: perLevel },
      warnings:
        perLevel < parameters.per_level
          ? [`the image has room for only ${perLevel} sources at each SNR, and not ${parameters.per_level}`]
          : undefined,
    };
  });
}
