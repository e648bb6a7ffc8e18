import { InputError } from '../../../../core/errors.js';
import type { Mesh } from '../../../../numerics/mesh.js';
import type { Raster } from '../../formats/raster.js';
import type { FindParameters } from '../../parameters.js';
import type { Rounds } from '../rounds.js';
import type { Survey } from '../survey.js';
import { estimateNoise, hasRoomForNoise, LEAST_IMAGE_BEAMS, wholeMesh } from './estimate.js';
import type { NoiseMap } from './noise-map.js';

export interface ChosenNoise {
  noise: NoiseMap;
  /** Even where the user subtracts none. Absent when the image is too small to have one. */
  estimatedBackground?: Mesh;
}

/** What the user supplies or asks for, and estimates of the rest. `name` is what messages call the image. */
export async function mapNoise(
  name: string,
  survey: Survey,
  { background, noise_jy }: Pick<FindParameters, 'background' | 'noise_jy'>,
  rmsMap: Raster | undefined,
  rounds: Rounds,
): Promise<ChosenNoise> {
  const estimate = hasRoomForNoise(survey) ? await estimateNoise(survey, rounds) : undefined;
  const rms = rmsMap ?? (noise_jy ? wholeMesh(survey, noise_jy) : estimate?.rms);
  if (!rms) {
    throw new InputError(
      `${name}: it covers under ${LEAST_IMAGE_BEAMS} beams, too few to measure the noise; give it with --noise-jy`,
    );
  }
  // An image that has noise has an estimate in every cell.
  const estimatedBackground =
    estimate && !Number.isNaN(estimate.background.values[0]) ? estimate.background : undefined;
  return {
    noise: { rms, background: (background === 'estimated' && estimatedBackground) || wholeMesh(survey, 0) },
    estimatedBackground,
  };
}
