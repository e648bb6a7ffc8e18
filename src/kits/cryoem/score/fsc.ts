import { join } from 'node:path';
import { singlePath } from '../../../core/artifact.js';
import type { Context, Products } from '../../../core/component.js';
import { InputError } from '../../../core/errors.js';
import { forward, forwardPlanes, type Spectrum, shellSums } from '../../../numerics/fourier.js';
import { withScratch } from '../../../numerics/memory.js';
import { type MrcFile, requireMap, withMrc } from '../formats/mrc.js';
import { fscOf, maskMap } from '../model/fsc.js';
import type { FscParameters } from './map-declarations.js';
import { fscFigure, resolutions, writeCurve } from './map-figures.js';
import { truePixelA } from './true-map.js';

export { spoil } from './spoil-map.js';

function spectrumOf(file: MrcFile, diameterPx: number | undefined): Spectrum {
  if (!diameterPx) return forwardPlanes(file.size, file.planes(), file.size);
  const map = file.readVolume();
  maskMap(map, diameterPx);
  return forward(map);
}

export function run(
  { diameter, pixel_a }: FscParameters,
  { inputs, truth, folder, wantsFigures }: Context,
): Promise<Products> {
  return withMrc([singlePath(truth, 'map'), singlePath(inputs, 'map')], ([other, file]) => {
    const [pixelA, otherPixelA, [side]] = [requireMap(file, pixel_a), truePixelA(other, file, pixel_a), file.size];
    if (other.size[0] !== side || Math.abs(otherPixelA / pixelA - 1) > 1e-3)
      throw new InputError(
        `${file.name} is ${side} voxels of ${pixelA} Å, but ${other.name} is ${other.size[0]} of ${otherPixelA}; cryoem/dock takes any grid`,
      );
    const diameterPx = diameter && diameter / pixelA;
    const fsc = fscOf(withScratch(() => shellSums(spectrumOf(other, diameterPx), spectrumOf(file, diameterPx))));
    const boxA = side * pixelA;
    return {
      outputs: { fsc: writeCurve(join(folder, 'fsc.tsv'), fsc, boxA) },
      metrics: {
        ...resolutions(fsc, boxA),
        fsc_least_to_half_nyquist: Math.min(...fsc.slice(1, Math.floor(side / 4) + 1)),
      },
      figures: wantsFigures ? [fscFigure(fsc, boxA, diameter)] : undefined,
    };
  });
}
