import {
  type Box,
  type Covariance,
  type Gaussian,
  growBox,
  invert,
  quadraticForm,
} from '../../../numerics/geometry.js';
import { floats, withScratch } from '../../../numerics/memory.js';
import {
  addFiltered,
  addGaussians,
  createPlane,
  fillBox,
  normalPlane,
  type Plane,
  scaleAndShiftColumns,
  type Tap,
} from '../../../numerics/plane.js';
import { type Raster, writeWindow } from '../formats/raster.js';
import type { SkyParameters } from '../parameters.js';
import { backgroundAt, beamShape, rmsAt } from './population.js';

export interface StripJob {
  raster: Raster;
  maps?: { emission: Raster; rms: Raster };
  strip: Box;
  sky: SkyParameters;
  noiseKeys: [number, number];
  /** Those that reach the strip. */
  sources: Gaussian[];
}

/** Cutting the smoothing kernel here changes the noise's correlation by under 0.001. */
const KERNEL_REACH_SIGMAS = 4.5;

export function renderStrip({ raster, maps, strip, sky, noiseKeys, sources }: StripJob): void {
  const paint = (target: Raster, draw: () => Plane): void =>
    withScratch(() => {
      const plane = draw();
      for (const { x, y } of sky.blanks) fillBox(plane, { x0: x[0], y0: y[0], x1: x[1] + 1, y1: y[1] + 1 }, Number.NaN);
      writeWindow(target, plane);
    });
  const scaledByRms = (plane: Plane, offsetAt: typeof backgroundAt): Plane => {
    const [factors, offsets] = [rmsAt, offsetAt].map((valueAt) => {
      const values = floats(plane.stride);
      for (let column = 0; column < values.length; column++) values[column] = valueAt(strip.x0 + column, sky);
      return values;
    });
    scaleAndShiftColumns(plane, factors, offsets);
    return plane;
  };
  paint(raster, () => addGaussians(scaledByRms(unitNoise(strip, sky, noiseKeys), backgroundAt), sources));
  if (!maps) return;
  paint(maps.emission, () => addGaussians(createPlane(strip, 0), sources));
  paint(maps.rms, () => scaledByRms(createPlane(strip, 1), () => 0));
}

function unitNoise(strip: Box, sky: SkyParameters, keys: [number, number]): Plane {
  if (sky.noise === 'none') return createPlane(strip, 0);
  if (sky.noise === 'white') return normalPlane(strip, keys);
  // Smoothing with half the beam's variance leaves noise whose autocorrelation is the beam.
  const beam = beamShape(sky);
  const kernel = { xx: beam.xx / 2, xy: beam.xy / 2, yy: beam.yy / 2 };
  const reachPx = Math.ceil(KERNEL_REACH_SIGMAS * Math.sqrt(Math.max(kernel.xx, kernel.yy)));
  const white = normalPlane(growBox(strip, reachPx), keys);
  const taps = kernelTaps(kernel, reachPx);
  if (Math.abs(kernel.xy) > 1e-9 * kernel.xx) return addFiltered(createPlane(strip, 0), white, withUnitPower(taps));
  const alongRows = createPlane({ ...white.box, x0: strip.x0, x1: strip.x1 }, 0);
  addFiltered(alongRows, white, withUnitPower(taps.filter(({ dy }) => dy === 0)));
  return addFiltered(createPlane(strip, 0), alongRows, withUnitPower(taps.filter(({ dx }) => dx === 0)));
}

function kernelTaps(kernel: Covariance, reachPx: number): Tap[] {
  const precision = invert(kernel);
  const taps: Tap[] = [];
  for (let dy = -reachPx; dy <= reachPx; dy++) {
    for (let dx = -reachPx; dx <= reachPx; dx++) {
      const squaredSigmas = quadraticForm(precision, dx, dy);
      if (squaredSigmas <= KERNEL_REACH_SIGMAS ** 2) taps.push({ dx, dy, weight: Math.exp(-squaredSigmas / 2) });
    }
  }
  return taps;
}

function withUnitPower(taps: readonly Tap[]): Tap[] {
  const norm = Math.sqrt(taps.reduce((sum, { weight }) => sum + weight * weight, 0));
  return taps.map((tap) => ({ ...tap, weight: tap.weight / norm }));
}
