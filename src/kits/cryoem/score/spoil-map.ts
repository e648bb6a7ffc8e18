import { join } from 'node:path';
import { singlePath } from '../../../core/artifact.js';
import type { Context } from '../../../core/component.js';
import { forward, frequencyAt, inverse } from '../../../numerics/fourier.js';
import { borderMean, type Grid, resample } from '../../../numerics/grids.js';
import { withScratch } from '../../../numerics/memory.js';
import { seededUniform } from '../../../numerics/random.js';
import { requireMap, withMrc, writeMrc } from '../formats/mrc.js';
import { MIRROR } from '../model/euler.js';

/** So the outline stays, as in a reconstruction that has not converged. */
const KEPT_RADIUS = 2;

function randomPhases(map: Grid, seed: number): Grid {
  const [spectrum, [side], uniform] = [forward(map), map.size, seededUniform(seed, 'phases')];
  const { data, stride } = spectrum;
  for (let row = 0; row < side * side; row++)
    for (let x = 0; x <= side / 2; x++) {
      if (
        x * x + frequencyAt(row % side, side) ** 2 + frequencyAt(Math.floor(row / side), side) ** 2 <=
        KEPT_RADIUS ** 2
      )
        continue;
      const at = 2 * (row * stride + x);
      const [amplitude, angle] = [Math.hypot(data[at], data[at + 1]), uniform(0, 2 * Math.PI)];
      data[at] = amplitude * Math.cos(angle);
      data[at + 1] = amplitude * Math.sin(angle);
    }
  return inverse(spectrum, map);
}

export function spoil(
  control: string,
  { pixel_a }: { pixel_a?: number },
  { inputs, folder, seed }: Context,
): Promise<string> {
  return withMrc([singlePath(inputs, 'map')], ([file]) =>
    withScratch(() => {
      const [pixelA, map] = [requireMap(file, pixel_a), file.readVolume()];
      const spoiled =
        control === 'mirror' ? resample(map, map.size, MIRROR, [0, 0, 0], borderMean(map)) : randomPhases(map, seed);
      return writeMrc(join(folder, 'spoiled.mrc'), spoiled, pixelA);
    }),
  );
}
