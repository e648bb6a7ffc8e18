import { InputError } from '../../../../core/errors.js';

import { withScratch } from '../../../../numerics/memory.js';
import { createMesh, type Mesh, planeToMesh } from '../../../../numerics/mesh.js';
import { type Raster, rasterBox, readWindow } from '../../formats/raster.js';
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
  let estimate = hasRoomForNoise(survey) ? await estimateNoise(survey, rounds) : undefined;
  // Regular blanks, such as every other row, can hide the whole lattice.
  if (estimate && Number.isNaN(estimate.rms.values[0]) && survey.latticePx > 1)
    estimate = await estimateNoise({ ...survey, latticePx: 1 }, rounds);
  const rms =
    rmsMap ??
    (noise_jy
      ? wholeMesh(survey, noise_jy)
      : (estimate?.rms ?? (isBlank(survey.raster) ? wholeMesh(survey, Number.NaN) : undefined)));
  if (!rms) {
    throw new InputError(
      `${name}: it covers under ${LEAST_IMAGE_BEAMS} beams, too few to measure the noise; give it with --noise-jy, for one plane`,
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

function isBlank(raster: Raster): boolean {
  const box = rasterBox(raster);
  const { values } = withScratch(() => planeToMesh(readWindow(raster, box), createMesh(2, box)));
  return values.every((value) => Number.isNaN(value) || value === 0);
}
