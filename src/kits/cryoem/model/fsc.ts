// Fourier shell correlation.
import { borderMean, type Grid, maskSphere, rescale } from '../../../numerics/grids.js';

const MASK_EDGE_PX = 6;

/** Brings the solvent to 0 and fades the map outside a sphere, in place. */
export function maskMap(map: Grid, diameterPx: number, centrePx: readonly number[] = [0, 0, 0]): void {
  rescale(map.data, 1, -borderMean(map));
  maskSphere(map, diameterPx / 2, MASK_EDGE_PX, centrePx);
}

/** From the sums of each shell. A shell without signal has 0. */
export function fscOf(sums: readonly (readonly number[])[]): number[] {
  return sums.map(([cross, aPower, bPower], shell) => (shell === 0 ? 1 : cross / Math.sqrt(aPower * bPower) || 0));
}

/** Where the curve first falls below a threshold, interpolated, or else the Nyquist limit. At worst it is the box. */
export function resolutionA(fsc: readonly number[], threshold: number, boxA: number): number {
  const below = fsc.findIndex((value) => value < threshold);
  const shell = below < 0 ? fsc.length - 1 : below - (threshold - fsc[below]) / (fsc[below - 1] - fsc[below]);
  return boxA / Math.max(1, shell);
}
