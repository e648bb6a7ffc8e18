// One plane with its beam, as the datasets and scorers see an image.
import type { Covariance } from '../../../numerics/geometry.js';
import { type Beam, fullWidths, toPixelShape } from '../model/beam.js';
import { Wcs, type WcsParameters } from '../model/wcs.js';
import { beamCards } from './fits-beam.js';
import { type Cards, real } from './fits-header.js';
import type { ImageHdu } from './fits-image.js';
import { wcsCards } from './fits-wcs.js';
import { type Channel, type ImageFacts, openRadioImage, type RadioImage } from './radio-image.js';

export interface SkyPlane extends Channel {
  image: RadioImage;
  wcs: Wcs;
  beamShape: Covariance;
  /** The major FWHM. */
  beamPx: number;
}

export function openSkyPlane(hdu: ImageHdu, facts?: ImageFacts): SkyPlane {
  const image = openRadioImage(hdu, facts);
  const [channel] = image.channels;
  if (!channel || image.channels.length > 1)
    throw hdu.header.refuse('it is a cube; take one plane with the "channel" of radio/cutout');
  const wcs = new Wcs(image.wcs);
  const beamShape = toPixelShape(channel.beam, wcs.referenceScale);
  return { ...channel, image, wcs, beamShape, beamPx: fullWidths(beamShape).major };
}

/** A header that other finders accept too. They look for the frequency under different names. */
export function planeCards(wcs: WcsParameters, beam: Beam, frequencyHz: number | undefined): Cards {
  const frequency = frequencyHz && real(frequencyHz);
  return { BUNIT: 'Jy/beam', ...wcsCards(wcs), ...beamCards(beam), RESTFRQ: frequency, FREQ: frequency };
}
