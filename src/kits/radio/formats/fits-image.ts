import { ftruncateSync } from 'node:fs';
import { resolve } from 'node:path';
import { product } from 'simple-statistics';
import { InputError } from '../../../core/errors.js';
import { withFile, writeAt } from '../../../io/binary.js';
import type { Encoding } from '../../../numerics/bytes.js';
import { findHdu, type Hdu } from './fits-file.js';
import { type Cards, encodeHeader, type Header, paddedLength, real } from './fits-header.js';
import type { Raster } from './raster.js';

export interface ImageHdu extends Hdu {
  encoding: Encoding;
  /** The FITS file in which to look for tables that go with the image. */
  siblingsPath: string;
}

export const FLOATS: Encoding = { bits: -32, scale: 1, zero: 0 };

export function isTiled(header: Header): boolean {
  return header.text('ZIMAGE') === 'true';
}

/** The first image of a file. One that `isTiled` is still a table; see `findPlainImage`. */
export function findImage(path: string, name = path): ImageHdu {
  const isImage = ({ header, axes }: Hdu): boolean =>
    (isTiled(header) || (header.text('XTENSION') ?? 'IMAGE') === 'IMAGE') && axes.length >= 2 && !axes.includes(0);
  const hdu = findHdu(path, isImage, name);
  if (!hdu) throw new InputError(`${name}: this FITS file holds no image`);
  const { header } = hdu;
  const keyword = isTiled(header) ? 'ZBITPIX' : 'BITPIX';
  const bits = header.number(keyword) ?? 0;
  if (![8, 16, 32, 64, -32, -64].includes(bits))
    throw header.refuse(`${keyword} is ${bits}, which FITS does not allow`);
  const encoding = {
    bits,
    scale: header.number('BSCALE') ?? 1,
    zero: header.number('BZERO') ?? 0,
    blank: bits > 0 ? header.number('BLANK') : undefined,
  };
  return { ...hdu, encoding, siblingsPath: path };
}

/** The plane along two axes, which count from 1. `place` gives its index along any other, from 0. */
export function toRaster(
  { axes, path, dataOffset, encoding }: ImageHdu,
  [xAxis, yAxis]: readonly [number, number] = [1, 2],
  place: Record<number, number> = {},
): Raster {
  const stepBytes = (axis: number): number => (product(axes.slice(0, axis - 1)) * Math.abs(encoding.bits)) / 8;
  return {
    ...encoding,
    path: resolve(path),
    width: axes[xAxis - 1],
    height: axes[yAxis - 1],
    dataOffset: Object.entries(place).reduce((sum, [axis, index]) => sum + index * stepBytes(Number(axis)), dataOffset),
    pixelStepBytes: stepBytes(xAxis),
    rowStepBytes: stepBytes(yAxis),
  };
}

/** Makes an image of zeros at its full size, so that tasks can write their windows in any order. */
export function createImage(path: string, width: number, height: number, bits: 8 | -32, cards: Cards): Raster {
  const header = encodeHeader({ SIMPLE: true, BITPIX: bits, NAXIS: 2, NAXIS1: width, NAXIS2: height, ...cards });
  const pixelStepBytes = Math.abs(bits) / 8;
  const rowStepBytes = width * pixelStepBytes;
  withFile(path, 'wx', (descriptor) => {
    writeAt(descriptor, header, 0);
    ftruncateSync(descriptor, header.length + paddedLength(height * rowStepBytes));
  });
  return { path, width, height, dataOffset: header.length, pixelStepBytes, rowStepBytes, bits, scale: 1, zero: 0 };
}

/** For `createImage`: the Stokes and frequency axes that PyBDSF's maps have, and without which LSMTool cannot use a mask. */
export function withFourAxes(cards: Cards, frequencyHz: number | undefined): Cards {
  const axis = (number: number, type: string, value: number): Cards => ({
    [`CTYPE${number}`]: type,
    [`CRPIX${number}`]: real(1),
    [`CRVAL${number}`]: real(value),
    [`CDELT${number}`]: real(1),
  });
  const spectral = frequencyHz ? { ...axis(4, 'FREQ', frequencyHz), CUNIT4: 'Hz' } : axis(4, 'CHANNEL', 1);
  return { NAXIS: 4, NAXIS3: 1, NAXIS4: 1, ...cards, ...axis(3, 'STOKES', 1), ...spectral };
}
