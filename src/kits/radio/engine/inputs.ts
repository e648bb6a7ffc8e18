// Opens and checks everything that the user gave, so that a mistake is refused before any work is done.
import { type Paths, singlePath } from '../../../core/artifact.js';
import { InputError } from '../../../core/errors.js';
import { readAxes } from '../formats/fits-axes.js';
import type { ImageHdu } from '../formats/fits-image.js';
import { equinoxOf, requireEquinox } from '../formats/fits-wcs.js';
import { openFluxMap } from '../formats/map.js';
import { openRadioImage, type RadioImage } from '../formats/radio-image.js';
import type { Raster } from '../formats/raster.js';
import type { SourceList } from '../formats/source-list.js';
import type { FindPlainImage } from '../formats/unpack.js';
import type { WcsParameters } from '../model/wcs.js';
import type { FindParameters } from '../parameters.js';
import { regionFrame } from './products/regions.js';

export interface Inputs {
  image: RadioImage;
  flatImage?: RadioImage;
  rmsMap?: Raster;
  positions?: SourceList;
}

export async function openInputs(
  paths: Record<string, Paths>,
  parameters: FindParameters,
  findPlainImage: FindPlainImage,
): Promise<Inputs> {
  const open = (role: string): Promise<ImageHdu> => findPlainImage(singlePath(paths, role));
  const image = openRadioImage(await open('image'), parameters);
  refuseFrame(image, parameters);
  if (paths['rms-map'] && parameters.noise_jy) throw new InputError('give either --rms-map or --noise-jy, not both');
  if (image.channels.length > 1 && parameters.noise_jy)
    throw new InputError(
      `${image.name}: one noise level cannot serve a cube and its mean; choose a plane with --channel`,
    );
  const flatImage = paths['flat-image'] ? openFlatImage(await open('flat-image'), parameters) : undefined;
  return {
    image,
    flatImage,
    rmsMap: paths['rms-map'] ? openFluxMap(await open('rms-map'), image, parameters.channel) : undefined,
    positions: paths.positions ? await readPositions(singlePath(paths, 'positions'), image.wcs) : undefined,
  };
}

/** These formats cannot state any other frame, so the positions would be read wrongly. */
function refuseFrame({ name, wcs }: RadioImage, { export: formats }: FindParameters): void {
  const format = formats.find((each) =>
    each === 'sky-model' ? equinoxOf(wcs) !== 2000 : each === 'ds9' && !regionFrame(wcs),
  );
  if (format) {
    throw new InputError(
      `${name}: --export ${format} cannot hold its ${wcs.frame} positions of equinox ${equinoxOf(wcs)}; regrid the image to J2000`,
    );
  }
}

async function readPositions(path: string, wcs: WcsParameters): Promise<SourceList> {
  // Loading the readers of tables with the module would slow the start of every search.
  const positions = (await import('../formats/source-list.js')).readSourceList(path, { positionsOnly: true });
  requireEquinox(path, positions.equinox, wcs);
  return positions;
}

function openFlatImage(hdu: ImageHdu, parameters: FindParameters): RadioImage {
  const isCube = readAxes(hdu).channels !== undefined;
  if (isCube && parameters.channel === undefined)
    throw hdu.header.refuse('a flat-noise image must be one plane; choose one with --channel');
  return openRadioImage(hdu, {
    ...parameters,
    frequency_hz: undefined,
    channel_beams_deg: undefined,
    channel: isCube ? parameters.channel : undefined,
  });
}
