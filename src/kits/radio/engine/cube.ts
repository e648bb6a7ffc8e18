// Sources are found in the mean of a cube's channels, and then measured in each.
import { runRound } from '../../../core/task.js';
import { addShapes, type Box, growBox, type Matrix, scaleShape } from '../../../numerics/geometry.js';
import { beamCards } from '../formats/fits-beam.js';
import { createImage } from '../formats/fits-image.js';
import { wcsCards } from '../formats/fits-wcs.js';
import type { Channel, RadioImage } from '../formats/radio-image.js';
import { windowBytes } from '../formats/raster.js';
import { type Beam, toEllipse, toPixelShape } from '../model/beam.js';
import type { FindParameters } from '../parameters.js';
import { photometryStepPx } from './measure/photometry.js';
import type { ChannelJob } from './measure/spectra.js';
import { mapNoise } from './noise/choose.js';
import { medianRms, noiseAround } from './noise/noise-map.js';
import { type Rounds, task } from './rounds.js';
import { planSurvey, strips } from './survey.js';

export interface Collapsed {
  mean: Channel;
  channels: ChannelJob[];
}

const ON_THE_SKY: Matrix = [1, 0, 0, 1];

/** Measures each channel's noise, and writes to `path` their mean, weighted by the inverse of its square. */
export async function collapseCube(
  { name, wcs, channels }: RadioImage,
  path: string,
  parameters: FindParameters,
  rounds: Rounds,
): Promise<Collapsed> {
  const jobs: ChannelJob[] = [];
  const usable: (Channel & { rms: number })[] = [];
  for (const channel of channels) {
    const survey = channel && planSurvey(channel, wcs, parameters);
    const noise = survey && (await mapNoise(name, survey, parameters, undefined, rounds)).noise;
    const rms = noise ? medianRms(noise) : Number.NaN;
    jobs.push({
      frequencyHz: channel?.frequencyHz ?? Number.NaN,
      plane: survey && noise && rms > 0 ? { survey, noise } : undefined,
    });
    if (channel && rms > 0) usable.push({ ...channel, rms });
  }
  const total = usable.reduce((sum, { rms }) => sum + rms ** -2, 0);
  const planes = usable.map((channel) => ({ ...channel, weight: channel.rms ** -2 / total }));
  const [first] = channels.filter((channel) => channel !== undefined);
  const beam = planes.length > 0 ? meanBeam(planes) : first.beam;
  const frequencyHz =
    planes.reduce((sum, plane) => sum + plane.weight * (plane.frequencyHz ?? Number.NaN), 0) || undefined;

  const cards = {
    BUNIT: 'Jy/beam',
    ...wcsCards(wcs),
    ...beamCards(beam),
    RESTFRQ: frequencyHz && { real: frequencyHz },
  };
  const target = createImage(path, first.raster.width, first.raster.height, -32, cards);
  await runRound(
    rounds.executor,
    strips(target, rounds.tileSize).map((strip) =>
      task('averageStrip', { strip, planes, target }, windowBytes(first.raster, strip, 3.1)),
    ),
  );
  return { mean: { raster: target, beam, frequencyHz }, channels: jobs };
}

/** The Gaussian that best fits a sum of similar ones has their mean shape. */
function meanBeam(planes: readonly { beam: Beam; weight: number }[]): Beam {
  const shapes = planes.map(({ beam, weight }) => scaleShape(toPixelShape(beam, ON_THE_SKY), weight));
  return toEllipse(
    shapes.reduce((sum, shape) => addShapes(sum, shape)),
    ON_THE_SKY,
  );
}

/** The part of each channel's noise that photometry in the window needs. */
export function channelsAround(channels: readonly ChannelJob[], window: Box): ChannelJob[] {
  const reach = growBox(window, photometryStepPx(window));
  return channels.map(({ frequencyHz, plane }) => ({
    frequencyHz,
    plane: plane && { ...plane, noise: noiseAround(plane.noise, reach) },
  }));
}
