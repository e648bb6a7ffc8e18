// The files that a scorer of maps was given, on the grid of the image.
import { tmpdir } from 'node:os';
import { type Paths, singlePath } from '../../../core/artifact.js';
import type { Context } from '../../../core/component.js';
import type { Box } from '../../../numerics/geometry.js';
import { withScratch } from '../../../numerics/memory.js';
import { dividePlane, type Plane } from '../../../numerics/plane.js';
import { concatenateRuns, dropSeedless, findRuns, type Runs } from '../../../numerics/regions.js';
import { openFluxMap, readMaskOn } from '../formats/map.js';
import { type Raster, readWindow, stripsOf } from '../formats/raster.js';
import { openSkyPlane, type SkyPlane } from '../formats/sky-plane.js';
import { withUnpacking } from '../formats/unpack.js';
import { islandSigma, type Thresholds } from '../parameters.js';

export interface Maps {
  mask?: Runs;
  rms?: Raster;
  emission?: Raster;
}

export interface Scene {
  sky: SkyPlane;
  found: Maps;
  truth: Maps;
  reference: Maps;
}

export function withScene<Result>(context: Context, work: (scene: Scene) => Result): Promise<Result> {
  return withUnpacking({ ...context, folder: tmpdir() }, async (findPlainImage) => {
    const sky = openSkyPlane(await findPlainImage(singlePath(context.inputs, 'image')));
    const open = async (paths: Record<string, Paths> = {}): Promise<Maps> => {
      const maps: Maps = {};
      if (paths.mask) maps.mask = readMaskOn(await findPlainImage(singlePath(paths, 'mask')), sky.image);
      for (const role of ['rms', 'emission'] as const)
        if (paths[role]) maps[role] = openFluxMap(await findPlainImage(singlePath(paths, role)), sky.image);
      return maps;
    };
    return work({
      sky,
      found: await open(context.inputs),
      truth: await open(context.truth),
      reference: await open(context.reference),
    });
  });
}

export interface Noise {
  draw(strip: Box): Plane;
}

export function noiseOf(rms: Raster): Noise {
  return { draw: (strip) => readWindow(rms, strip) };
}

/** The pixels of at least `sigma` that are connected to one of `peakSigma`. */
export function significantRuns(raster: Raster, noise: Noise, sigma: number, peakSigma = sigma): Runs {
  const runs = concatenateRuns(
    stripsOf(raster).map((strip) =>
      withScratch(() => findRuns(dividePlane(readWindow(raster, strip), noise.draw(strip)), sigma, peakSigma)),
    ),
  );
  return peakSigma > sigma ? dropSeedless(runs) : runs;
}

/** The mask of a perfect finder, which would see the emission without its noise. */
export function idealMask({ emission, rms }: Maps, thresholds: Thresholds): Runs | undefined {
  return (
    emission && rms && significantRuns(emission, noiseOf(rms), islandSigma(thresholds), thresholds.detection_sigma)
  );
}
