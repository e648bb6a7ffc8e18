import { type Executor, runRound, type Task } from '../../../../core/task.js';
import { boxesMeet, type Gaussian, gaussianBox, growBox } from '../../../../numerics/geometry.js';
import type { Region } from '../../../../numerics/regions.js';
import { gaussianArea } from '../../model/beam.js';
import { measureBytes } from '../budget.js';
import { channelsAround } from '../cube/collapse.js';
import type { Field } from '../field.js';
import { BROAD_BORDER_SAMPLES, broadStepPx } from '../fit/broad.js';

import { unpackModel } from '../model.js';
import { noiseAround } from '../noise/noise-map.js';
import type { Catalogues } from '../products/catalogues.js';
import { task } from '../rounds.js';
import { type Batch, batchIslands, packIslands } from './batches.js';
import type { MeasureJob, Measurements } from './measure.js';

export interface Measured extends Pick<Measurements, 'remarks' | 'unfittedIslands'> {
  model: Float64Array[];
}

/** A narrower Gaussian has faded within its own island's margin. */
const LEAST_SKIRTED_BEAMS = 10;
const SKIRT_SIGMAS = 5;

/**
 * Fits the islands and fills the catalogues. Writers of one file take turns, so the `painting` is spread among the
 * fits, where a thread seldom has to wait for another.
 */
export async function measureAll(
  islands: readonly Region[],
  { survey, noise, channels }: Field,
  catalogues: Catalogues,
  painting: readonly Task<undefined>[],
  executor: Executor,
): Promise<Measured> {
  const fit = (batch: Batch, skirts: readonly Gaussian[]): Task<Measurements> => {
    const { window } = batch;
    const reach = batch.isLarge
      ? growBox(window, (BROAD_BORDER_SAMPLES + 1) * broadStepPx(batch.islands[0], survey))
      : window;
    const job = (): MeasureJob => ({
      survey,
      firstId: batch.firstId,
      islands: packIslands(batch.islands),
      window,
      noise: noiseAround(noise, reach),
      channels: channelsAround(channels, window),
      skirts: skirts.filter((skirt) => boxesMeet(window, gaussianBox(skirt, SKIRT_SIGMAS))),
    });
    return task('measureIslands', job, measureBytes(survey, channels, batch));
  };
  const batches = batchIslands(islands, survey);
  const large = await runRound(
    executor,
    batches.filter(({ isLarge }) => isLarge).map((batch) => fit(batch, [])),
  );
  const skirts = [...unpackModel(large.map(({ model }) => model))].filter(
    ({ shape }) => gaussianArea(shape) > LEAST_SKIRTED_BEAMS * gaussianArea(survey.beam),
  );
  const fits = batches.filter(({ isLarge }) => !isLarge).map((batch) => fit(batch, skirts));

  const all: Measured = { model: [], remarks: [], unfittedIslands: 0 };
  let [nextBatch, nextLarge] = [0, 0];
  const record = (measurements: Measurements): void => {
    catalogues.append(measurements);
    all.model.push(measurements.model);
    for (const remark of measurements.remarks) all.remarks.push(remark);
    all.unfittedIslands += measurements.unfittedIslands;
    nextBatch++;
  };
  const recordLarge = (): void => {
    while (batches[nextBatch]?.isLarge) record(large[nextLarge++]);
  };
  recordLarge();
  for await (const measurements of executor.map(interleave<Task<Measurements | undefined>>(fits, painting))) {
    if (measurements) record(measurements);
    recordLarge();
  }
  catalogues.finish();
  return all;
}

/** Keeps the order of each list, and spreads both evenly. */
function interleave<Item>(...lists: (readonly Item[])[]): Item[] {
  return lists
    .flatMap((list) => list.map((item, index) => ({ item, progress: index / list.length })))
    .sort((a, b) => a.progress - b.progress)
    .map(({ item }) => item);
}
