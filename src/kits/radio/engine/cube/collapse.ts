// Sources are found in the mean of a cube's channels, and then measured in each.
import { runRound } from '../../../../core/task.js';
import { blurReachPx, blurShortfall } from '../../../../numerics/blur.js';
import { addShapes, type Box, type Covariance, growBox } from '../../../../numerics/geometry.js';
import { beamCards } from '../../formats/fits-beam.js';
import { createImage } from '../../formats/fits-image.js';
import { wcsCards } from '../../formats/fits-wcs.js';
import type { Channel, RadioImage } from '../../formats/radio-image.js';
import { windowBytes } from '../../formats/raster.js';
import { gaussianArea, toEllipse } from '../../model/beam.js';
import type { FindParameters } from '../../parameters.js';
import { photometryStepPx } from '../measure/photometry.js';
import { type ChannelJob, meanFrequencyHz } from '../measure/spectra.js';
import { mapNoise } from '../noise/choose.js';
import { medianRms, noiseAround } from '../noise/noise-map.js';
import { type Rounds, task } from '../rounds.js';
import { beamScale, planSurvey, type Survey, tilesOf } from '../survey.js';
import type { WeightedPlane } from './average.js';

export interface Collapsed {
  mean: Channel;
  channels: ChannelJob[];
}

/** A channel whose beam is this many times the usual area, as after heavy flagging, would blur all the others. */
const LARGEST_BEAM_RATIO = 3;

/** Measures each channel's noise, and writes to `path` their mean under one beam, weighted by their inverse variances. */
export async function collapseCube(
  image: RadioImage,
  path: string,
  parameters: FindParameters,
  rounds: Rounds,
): Promise<Collapsed> {
  const { name, wcs, width, height } = image;
  const channels: ChannelJob[] = [];
  const usable: { job: ChannelJob; survey: Survey; rms: number }[] = [];
  for (const channel of image.channels) {
    const job: ChannelJob = { frequencyHz: channel?.frequencyHz ?? Number.NaN, weight: 0 };
    channels.push(job);
    if (!channel) continue;
    const survey = planSurvey(channel, wcs, parameters);
    const { noise } = await mapNoise(name, survey, parameters, undefined, rounds);
    const rms = medianRms(noise);
    if (!(rms > 0)) continue;
    job.plane = { survey, noise };
    usable.push({ job, survey, rms });
  }

  const areas = usable.map(({ survey }) => gaussianArea(survey.beam)).sort((a, b) => a - b);
  const averaged = usable.filter(
    ({ survey }) => gaussianArea(survey.beam) <= LARGEST_BEAM_RATIO * areas[areas.length >> 1],
  );
  const common = commonBeam(averaged.map(({ survey }) => survey.beam));
  const planes = averaged.map(({ job, survey: { raster, beam }, rms }): WeightedPlane => {
    const [blur, beamRatio] = [addShapes(common, beam, -1), gaussianArea(common) / gaussianArea(beam)];
    // Blurring widens the noise's autocorrelation twice over, and lowers its variance in step.
    const varianceLeft = gaussianArea(beam) / gaussianArea(addShapes(beam, blur, 2));
    job.weight = (averaged[0].rms / (rms * beamRatio)) ** 2 / varianceLeft;
    return { raster, weight: job.weight, blur, beamRatio };
  });

  const [first] = image.channels.filter((channel) => channel !== undefined);
  const beam = planes.length > 0 ? toEllipse(common, beamScale(wcs, width / 2, height / 2)) : first.beam;
  const frequencyHz = meanFrequencyHz(averaged.map(({ job }) => job)) || undefined;
  const cards = {
    BUNIT: 'Jy/beam',
    ...wcsCards(wcs),
    ...beamCards(beam),
    RESTFRQ: frequencyHz && { real: frequencyHz },
  };
  const target = createImage(path, width, height, -32, cards);
  const reachPx = Math.max(0, ...planes.map(({ blur }) => blurReachPx(blur)));
  const tasks = tilesOf(target, rounds.tileSize, reachPx).map((tile) =>
    task(
      'averageTile',
      { tile, planes, target },
      windowBytes(first.raster, growBox(tile, reachPx), reachPx > 0 ? 15.1 : 3.1),
    ),
  );
  await runRound(rounds.executor, tasks);
  return { mean: { raster: target, beam, frequencyHz }, channels };
}

/** The largest beam, widened until every other can be blurred into it. */
function commonBeam(beams: readonly Covariance[]): Covariance {
  const largest = beams.reduce((a, b) => (gaussianArea(b) > gaussianArea(a) ? b : a), { xx: 0, xy: 0, yy: 0 });
  const shortfall = Math.max(0, ...beams.map((beam) => blurShortfall(addShapes(largest, beam, -1))));
  return addShapes(largest, { xx: shortfall, xy: 0, yy: shortfall });
}

/** The part of each channel's noise that photometry in the window needs. */
export function channelsAround(channels: readonly ChannelJob[], window: Box): ChannelJob[] {
  const reach = growBox(window, photometryStepPx(window));
  return channels.map(({ plane, ...job }) => ({
    ...job,
    plane: plane && { ...plane, noise: noiseAround(plane.noise, reach) },
  }));
}
