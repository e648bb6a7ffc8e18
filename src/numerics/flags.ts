// One byte for each pixel of a plane. Within the radius of the plane's border they are meaningless.
import { type Bytes, bytes, copyOfFloats, kernels, withScratch } from './memory.js';
import type { Mesh } from './mesh.js';
import type { Plane } from './plane.js';

function dilated({ data, stride }: Plane, radius: number, flag: (flags: number) => void): Bytes {
  const flags = bytes(data.length);
  withScratch(() => {
    const between = bytes(data.length).byteOffset;
    flag(flags.byteOffset);
    kernels.dilate(flags.byteOffset, between, data.length, 1, radius);
    kernels.dilate(between, flags.byteOffset, data.length, stride, radius);
  });
  return flags;
}

/** Flags the pixels within `radius` of one above the threshold, along each axis. */
export function flagNear(image: Plane, threshold: number, radius: number): Bytes {
  const { data } = image;
  return dilated(image, radius, (flags) => kernels.flagAbove(data.byteOffset, data.length, threshold, flags));
}

/** The same with a threshold for each cell. The mesh covers the image exactly. */
export function flagNearCells(image: Plane, { side, values }: Mesh, radius: number): Bytes {
  const { data, stride, width, height } = image;
  return dilated(image, radius, (flags) => {
    const thresholds = copyOfFloats(values).byteOffset;
    kernels.flagAboveCells(data.byteOffset, stride, side, width / side, height / side, thresholds, flags);
  });
}

/** Replaces the pixels that are flagged, or NaN. */
export function replaceFlagged({ data }: Plane, flags: Bytes, replacement: number): void {
  kernels.replaceFlagged(data.byteOffset, flags.byteOffset, data.length, replacement);
}
