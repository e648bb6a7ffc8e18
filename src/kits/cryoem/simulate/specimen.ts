// What the simulators of images share.
import { singlePath } from '../../../core/artifact.js';
import type { Context } from '../../../core/component.js';
import { withScratch } from '../../../numerics/memory.js';
import type { Uniform } from '../../../numerics/random.js';
import { requireMap, withMrc } from '../formats/mrc.js';
import type { Item } from '../formats/records.js';
import { Projector } from '../model/projector.js';
import type { ParticleParameters } from './declarations.js';

export interface Specimen {
  projector: Projector;
  boxPx: number;
  pixelA: number;
}

export function withSpecimen<Result>(
  { truth }: Context,
  givenPixelA: number | undefined,
  work: (specimen: Specimen) => Result,
): Promise<Result> {
  return withMrc([singlePath(truth, 'map')], ([file]) => {
    const pixelA = requireMap(file, givenPixelA);
    return withScratch(() =>
      work({ projector: new Projector(file.size[0], file.planes(), pixelA), boxPx: file.size[0], pixelA }),
    );
  });
}

type CtfSettings = Pick<ParticleParameters, 'astigmatism_a' | 'kv' | 'cs' | 'amplitude_contrast'>;

export function drawCtf(
  meanA: number,
  { astigmatism_a, kv, cs, amplitude_contrast }: CtfSettings,
  uniform: Uniform,
): Required<Pick<Item, 'defocus' | 'optics'>> {
  const halfA = uniform(0, astigmatism_a) / 2;
  return {
    defocus: { uA: meanA + halfA, vA: meanA - halfA, angleDeg: uniform(0, 180), phaseDeg: 0 },
    optics: { kv, csMm: cs, amplitudeContrast: amplitude_contrast },
  };
}
