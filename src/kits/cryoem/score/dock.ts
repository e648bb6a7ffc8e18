import { join } from 'node:path';
import { singlePath } from '../../../core/artifact.js';
import type { Context, Products } from '../../../core/component.js';
import { InputError } from '../../../core/errors.js';
import { measured } from '../../../core/metric.js';
import { forward, shellSums } from '../../../numerics/fourier.js';
import { borderMean, extentOf, type Grid, resample } from '../../../numerics/grids.js';
import { withScratch } from '../../../numerics/memory.js';
import { determinant, scaled, transposed } from '../../../numerics/rotations.js';
import { type MrcFile, withMrc, writeMrc } from '../formats/mrc.js';
import { fscOf, maskMap } from '../model/fsc.js';
import { locateParticle } from './docking/locate.js';
import { writeDocking } from './docking/record.js';
import { dock } from './docking/search.js';
import type { DockParameters } from './map-declarations.js';
import { fscFigure, resolutions, sectionsFigure, writeCurve } from './map-figures.js';
import { withTrueMap } from './true-map.js';

export { spoil } from './spoil-map.js';

/** In cycles over the diameter: 100 to 20 Å for a particle of 180 Å. Coarser detail is only the outline of any blob. */
const CORRELATION_CYCLES = [1.8, 9];
const LEAST_DIAMETER_PX = 6;

function requireContent(map: Grid, name: string): Grid {
  const [least, most] = extentOf(map.data);
  if (least === most) throw new InputError(`${name}: all its voxels are ${least}`);
  return map;
}

function judge(truth: Grid, file: MrcFile, parameters: DockParameters, { folder, wantsFigures }: Context): Products {
  const { diameter, pixel_a, band_a = CORRELATION_CYCLES.map((cycles) => diameter / cycles) } = parameters;
  const [map, pixelA, [side]] = [requireContent(file.readVolume(), file.name), file.pixelA(pixel_a), file.size];
  const [boxA, diameterPx] = [side * pixelA, diameter / pixelA];
  // A centre of density within a twentieth of the diameter is taken for the origin.
  const { centrePx: found } = locateParticle(truth);
  const centrePx = Math.hypot(...found) > diameterPx / 20 ? found.map(Math.round) : [0, 0, 0];
  const { matrix, shiftPx, score, otherScore, isTie } = dock(truth, map, diameterPx, centrePx);
  const docked = resample(map, map.size, transposed(matrix), shiftPx, borderMean(map));
  const outputs = {
    'docked-map': writeMrc(join(folder, 'docked.mrc'), docked, pixelA),
    docking: writeDocking(join(folder, 'docking.json'), {
      matrix: [...matrix],
      shiftA: [...scaled(shiftPx, pixelA)],
      originA: (side >> 1) * pixelA,
    }),
  };
  for (const each of [truth, docked]) maskMap(each, diameterPx, centrePx);
  const sums = withScratch(() => shellSums(forward(truth), forward(docked)));
  const inBand = sums.filter((_, shell) => boxA / shell <= Math.max(...band_a) && boxA / shell >= Math.min(...band_a));
  const [cross, truePower, power] = [0, 1, 2].map((part) => inBand.reduce((sum, shell) => sum + shell[part], 0));
  const fsc = fscOf(sums);
  const tie = `the two hands dock alike (${score.toFixed(3)} and ${otherScore.toFixed(3)})`;
  return {
    outputs: { ...outputs, fsc: writeCurve(join(folder, 'fsc.tsv'), fsc, boxA) },
    metrics: {
      correlation: measured(cross / Math.sqrt(truePower * power), 'the maps have nothing in this band'),
      hand_flipped: isTie ? { unavailable: tie } : Number(determinant(matrix) < 0),
      ...resolutions(fsc, boxA),
      docking_score: score,
      hand_margin: score - otherScore,
    },
    figures: wantsFigures
      ? [fscFigure(fsc, boxA, diameter), sectionsFigure(join(folder, 'sections.png'), [truth, docked])]
      : undefined,
  };
}

export function run(parameters: DockParameters, context: Context): Promise<Products> {
  const { diameter, pixel_a, truth } = parameters;
  const truePath = singlePath(context.truth, truth);
  return withMrc([singlePath(context.inputs, 'map')], ([file]) =>
    withTrueMap(truePath, file, pixel_a, (makeTruth) => {
      const [pixelA, [side]] = [file.pixelA(pixel_a), file.size];
      if (diameter > 1.25 * side * pixelA || diameter < Math.max(LEAST_DIAMETER_PX, side / 12) * pixelA)
        throw new InputError(
          `${file.name}: a diameter of ${diameter} Å does not suit a box of ${side} at ${pixelA} Å; check both`,
        );
      return judge(requireContent(makeTruth(), truePath), file, parameters, context);
    }),
  );
}
