import { resolve } from 'node:path';
import { InputError } from '../../../core/errors.js';
import { matrixDeterminant } from '../../../numerics/geometry.js';
import type { Beam } from '../model/beam.js';
import type { WcsParameters } from '../model/wcs.js';
import type { Hdu } from './fits-file.js';
import { type Cards, type Header, real } from './fits-header.js';
import { findImage, type Raster, toRaster } from './fits-image.js';
import { readWcs } from './fits-wcs.js';
import { janskysPer } from './units.js';

/** One plane of total intensity, read in Jy/beam. */
export interface RadioImage {
  raster: Raster;
  wcs: WcsParameters;
  beam: Beam;
  /** What had to be assumed about the file. */
  assumptions: string[];
}

/** Facts that the user supplies, which replace the header's. */
export interface ImageFacts {
  beam_arcsec?: readonly [major: number, minor: number];
  beam_pa_deg?: number;
  channel?: number;
  unit?: string;
}

const WIDEST_BEAM_PX = 200;
const PADDING_BEAMS = 4;
const LEAST_PADDING_PX = 16;

export function openRadioImage(path: string, facts: ImageFacts = {}): RadioImage {
  const hdu = findImage(path);
  const { header } = hdu;
  const wcs = readWcs(header);
  const raster = toRaster(hdu, planeIndex(hdu, facts.channel));
  const unit = facts.unit ?? header.text('BUNIT');
  const janskys = unit ? janskysPer(unit) : 1;
  if (janskys === undefined)
    throw header.refuse(
      `its pixels are in "${unit}", not Jy/beam; convert the image, or if BUNIT is wrong give --unit`,
    );
  const beam = readBeam(header, facts);
  return {
    raster: {
      ...withPaddingBlank(raster, wcs, beam.majorDeg),
      path: resolve(path),
      scale: raster.scale * janskys,
      zero: raster.zero * janskys,
    },
    wcs,
    beam,
    assumptions: unit ? [] : ['there is no BUNIT, so pixels are taken to be in Jy/beam'],
  };
}

/** Noise never stays at one value for several beams, so such a run is padding. Refuses a beam that cannot be right. */
export function withPaddingBlank(raster: Raster, { degreesPerPixel }: WcsParameters, beamDeg: number): Raster {
  const beamPx = beamDeg / Math.sqrt(Math.abs(matrixDeterminant(degreesPerPixel)));
  if (beamPx > WIDEST_BEAM_PX) {
    throw new InputError(
      `${raster.path}: the beam is ${Math.round(beamPx)} pixels wide, and the limit is ${WIDEST_BEAM_PX}; BMAJ and BMIN must be in degrees`,
    );
  }
  return { ...raster, constantRunPx: Math.max(LEAST_PADDING_PX, Math.ceil(PADDING_BEAMS * beamPx)) };
}

function planeIndex({ header, axes }: Hdu, channel: number | undefined): number {
  let index = 0;
  let spectralAxes = 0;
  for (let axis = axes.length; axis > 2; axis--) {
    const length = axes[axis - 1];
    const type = header.text(`CTYPE${axis}`) ?? `axis ${axis}`;
    let position = 0;
    if (length > 1 && type.toUpperCase() === 'STOKES') {
      const [value = 1, pixel = 1, step = 1] = ['CRVAL', 'CRPIX', 'CDELT'].map((keyword) =>
        header.number(`${keyword}${axis}`),
      );
      position = (1 - value) / step + pixel - 1;
      if (!Number.isInteger(position) || position < 0 || position >= length)
        throw header.refuse('none of its Stokes planes is total intensity');
    } else if (length > 1) {
      if (++spectralAxes > 1)
        throw header.refuse('it has more than one axis of planes besides Stokes; extract one plane');
      if (channel === undefined || channel >= length) {
        throw header.refuse(
          `it is a cube of ${length} planes along ${type}; choose one with --channel, from 0 to ${length - 1}`,
        );
      }
      position = channel;
    }
    index = index * length + position;
  }
  if (channel && spectralAxes === 0) throw header.refuse(`it has one plane, so there is no channel ${channel}`);
  return index;
}

/** Cards win over AIPS history, where the last entry is the current one. */
export function headerBeam(header: Header): Partial<Beam> {
  const [majorDeg, minorDeg, paDeg] = ['BMAJ', 'BMIN', 'BPA'].map((keyword) => header.number(keyword));
  if (majorDeg && minorDeg) return { majorDeg, minorDeg, paDeg };
  // Only the "AIPS CLEAN" line is in degrees; tasks such as CONVL log arcseconds.
  const entry = header.history.findLast((line) => /^AIPS\s+CLEAN\s+BMAJ/.test(line)) ?? '';
  const field = (name: string): number | undefined => {
    const value = Number(new RegExp(`${name}\\s*=\\s*(\\S+)`).exec(entry)?.[1].replace(/d/i, 'e'));
    return Number.isFinite(value) ? value : undefined;
  };
  return { majorDeg: field('BMAJ'), minorDeg: field('BMIN'), paDeg: field('BPA') };
}

function readBeam(header: Header, { beam_arcsec, beam_pa_deg }: ImageFacts): Beam {
  const stated = headerBeam(header);
  const [majorDeg = 0, minorDeg = 0] = beam_arcsec?.map((arcsec) => arcsec / 3600) ?? [
    stated.majorDeg,
    stated.minorDeg,
  ];
  if (!(majorDeg > 0 && minorDeg > 0))
    throw header.refuse('it has no beam (BMAJ, BMIN); give it with --beam-arcsec MAJOR,MINOR');
  const paDeg = beam_pa_deg ?? stated.paDeg ?? (Math.abs(majorDeg / minorDeg - 1) < 1e-3 ? 0 : undefined);
  if (paDeg === undefined)
    throw header.refuse('its beam is elliptical but has no angle (BPA); give it with --beam-pa-deg');
  return { majorDeg, minorDeg, paDeg };
}

export function beamCards({ majorDeg, minorDeg, paDeg }: Beam): Cards {
  return { BMAJ: real(majorDeg), BMIN: real(minorDeg), BPA: real(paDeg) };
}
