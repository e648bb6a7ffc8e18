// From the user's files to the one plane that is searched, with its noise.
import type { Mesh } from '../../../numerics/mesh.js';

import { beamCards } from '../formats/fits-beam.js';
import type { Cards } from '../formats/fits-header.js';

import { withFourAxes } from '../formats/fits-image.js';
import { frameCards, wcsCards } from '../formats/fits-wcs.js';
import type { Channel, RadioImage } from '../formats/radio-image.js';
import type { Raster } from '../formats/raster.js';
import type { FindParameters } from '../parameters.js';
import type { FindRole } from '../products.js';
import { collapseCube } from './cube/collapse.js';
import type { ChannelJob } from './measure/spectra.js';
import { mapNoise } from './noise/choose.js';
import type { NoiseMap } from './noise/noise-map.js';
import type { Rounds } from './rounds.js';
import { planSurvey, type Survey } from './survey.js';

export interface Field {
  plane: Channel;
  survey: Survey;
  noise: NoiseMap;
  estimatedBackground?: Mesh;
  /** Empty unless the plane is the mean of a cube. */
  channels: ChannelJob[];
  imageCards: Cards;
  tableCards: Cards;
}

export async function prepareField(
  image: RadioImage,
  rmsMap: Raster | undefined,
  pathOf: (role: FindRole) => string,
  parameters: FindParameters,
  rounds: Rounds,
): Promise<Field> {
  const { name, wcs } = image;
  const [only] = image.channels;
  const { mean: plane, channels } =
    only && image.channels.length === 1
      ? { mean: only, channels: [] }
      : await collapseCube(image, pathOf('mean-image'), parameters, rounds);
  const survey = planSurvey(plane, wcs, parameters);
  const imageCards = { ...wcsCards(wcs), ...beamCards(plane.beam) };
  return {
    plane,
    survey,
    ...(await mapNoise(name, survey, parameters, rmsMap, rounds)),
    channels,
    imageCards: parameters.map_axes === 4 ? withFourAxes(imageCards, plane.frequencyHz) : imageCards,
    tableCards: {
      ...beamCards(plane.beam),
      ...frameCards(wcs),
      FREQ0: plane.frequencyHz && { real: plane.frequencyHz },
    },
  };
}
