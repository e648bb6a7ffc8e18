// What tables say of a particle or a micrograph, in RELION's conventions, whichever package wrote them.
import type { Matrix3 } from '../../../numerics/rotations.js';
import type { Defocus, Optics } from '../model/ctf.js';

export interface Item {
  /** The table that it came from. */
  source: string;
  /** A stack as the table names it, and a place in it from 0. */
  image?: { stack: string; index: number };
  micrograph?: string;
  /** Its centre in that, in pixels from 0. */
  at?: readonly [number, number];
  rotation?: Matrix3;
  /** A map's origin appears at minus this. It is in `originPx` where the table gives pixels. */
  originA?: readonly [number, number];
  originPx?: readonly [number, number];
  defocus?: Defocus;
  optics?: Optics;
  pixelA?: number;
  /** That of the micrograph, which `at` is in. */
  micrographPixelA?: number;
  class2d?: number;
  half?: number;
  isRejected?: boolean;
}

/** With `pixelA` for a table that states none. */
export function originInA({ originA, originPx, pixelA: stated }: Item, pixelA: number): readonly number[] {
  return originA ?? originPx?.map((pixels) => pixels * (stated ?? pixelA)) ?? [0, 0];
}
