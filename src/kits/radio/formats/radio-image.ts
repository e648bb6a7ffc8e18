import type { Beam } from '../model/beam.js';
import { centredWcs, inPixels, type WcsParameters } from '../model/wcs.js';
import { isOtherStokes, readAxes, readFrequencyHz } from './fits-axes.js';
import { channelBeams, imageBeam } from './fits-beam.js';
import type { Header } from './fits-header.js';
import { type ImageHdu, toRaster } from './fits-image.js';
import { readWcs } from './fits-wcs.js';
import { withPaddingBlank } from './padding.js';
import type { Raster } from './raster.js';
import { janskysPer } from './units.js';

/** One plane of total intensity, read in Jy/beam. */
export interface Channel {
  raster: Raster;
  beam: Beam;
  frequencyHz?: number;
}

export interface RadioImage {
  /** What messages call the file. */
  name: string;
  width: number;
  height: number;
  /** As stored, and as its header has it. */
  unit?: string;
  statedUnit?: string;
  wcs: WcsParameters;
  /** Only a cube has more than one. One that has no beam was flagged by the imager, and is left empty. */
  channels: (Channel | undefined)[];
  /** What had to be assumed about the file. */
  assumptions: string[];
}

/** Facts that the user supplies, which replace the header's. */
export interface ImageFacts {
  beam_arcsec?: readonly [major: number, minor: number];
  beam_pa_deg?: number;
  channel_beams_deg?: readonly (readonly [major: number, minor: number, pa: number])[];
  channel?: number;
  unit?: string;
  pixel_arcsec?: number;
  centre_deg?: readonly [number, number];
  frequency_hz?: readonly number[];
}

const WIDEST_BEAM_PX = 200;
/** CASA gives a flagged channel a beam of next to no width. */
const NARROWEST_BEAM_PX = 1e-3;

/** Each takes three columns of the source table, and FITS allows 999. */
const MOST_CHANNELS = 300;

export function openRadioImage(hdu: ImageHdu, facts: ImageFacts = {}): RadioImage {
  const { header } = hdu;
  const { sky, stokes, channels: axis } = readAxes(hdu);
  const { width, height } = toRaster(hdu, sky);
  const wcs =
    facts.pixel_arcsec && facts.centre_deg
      ? centredWcs({ width, height }, facts.centre_deg, facts.pixel_arcsec / 3600)
      : readWcs(header, sky);
  const unit = facts.unit ?? header.text('BUNIT');
  const places = channelPlaces(header, axis ? hdu.axes[axis - 1] : 1, facts);
  const stokesPlace = Object.values(stokes)[0] ?? 0;
  const givenBeams = facts.channel_beams_deg?.map(([majorDeg, minorDeg, paDeg]) => ({ majorDeg, minorDeg, paDeg }));
  const statedBeams =
    axis && !facts.beam_arcsec && !givenBeams ? channelBeams(hdu, stokesPlace, hdu.axes[axis - 1]) : undefined;

  const channels = places.map((place, index): Channel | undefined => {
    const beam = chooseBeam(header, givenBeams?.[index] ?? statedBeams?.[place] ?? imageBeam(hdu, stokesPlace), facts);
    if (!beam || (!facts.beam_arcsec && inPixels(beam.minorDeg, wcs) < NARROWEST_BEAM_PX)) return undefined;
    if (inPixels(beam.majorDeg, wcs) > WIDEST_BEAM_PX) {
      throw header.refuse(
        `the beam is ${Math.round(inPixels(beam.majorDeg, wcs))} pixels wide, and the limit is ${WIDEST_BEAM_PX}; BMAJ and BMIN must be in degrees, or give --beam-arcsec`,
      );
    }
    const raster = inJanskys(toRaster(hdu, sky, axis ? { ...stokes, [axis]: place } : stokes), unit, header);
    return {
      raster: withPaddingBlank(raster, inPixels(beam.majorDeg, wcs)),
      beam,
      frequencyHz: facts.frequency_hz?.[index] ?? readFrequencyHz(hdu, axis ? { axis, place } : undefined),
    };
  });
  if (!channels.some(Boolean))
    throw header.refuse('it has no beam (BMAJ, BMIN); give it with --beam-arcsec MAJOR,MINOR');
  const assumptions = [
    ...(unit ? [] : ['there is no BUNIT, so pixels are taken to be in Jy/beam']),
    ...(isOtherStokes(hdu)
      ? ['its only Stokes plane is not labelled total intensity, and was searched all the same']
      : []),
  ];
  return { name: header.path, width, height, unit, statedUnit: header.text('BUNIT'), wcs, channels, assumptions };
}

/** Without a unit, the pixels are taken to be in Jy/beam already. */
export function inJanskys(raster: Raster, unit: string | undefined, header: Header): Raster {
  const janskys = unit ? janskysPer(unit) : 1;
  if (janskys === undefined)
    throw header.refuse(
      `its pixels are in "${unit}", not Jy/beam; convert the image, or if BUNIT is wrong give --unit`,
    );
  return { ...raster, scale: raster.scale * janskys, zero: raster.zero * janskys };
}

function channelPlaces(
  header: Header,
  count: number,
  { channel, frequency_hz, channel_beams_deg }: ImageFacts,
): number[] {
  if (channel !== undefined && channel >= count)
    throw header.refuse(`it has no channel ${channel}; --channel runs from 0 to ${count - 1}`);
  if (channel === undefined && count > MOST_CHANNELS)
    throw header.refuse(`it has ${count} channels, and the limit is ${MOST_CHANNELS}; choose one with --channel`);
  const places = channel === undefined ? Array.from({ length: count }, (_, place) => place) : [channel];
  for (const [flag, list] of Object.entries({ 'frequency-hz': frequency_hz, 'channel-beams-deg': channel_beams_deg }))
    if (list && list.length !== places.length)
      throw header.refuse(`--${flag} needs one value for each of the ${places.length} channels that are searched`);
  return places;
}

function chooseBeam(header: Header, stated: Partial<Beam>, { beam_arcsec, beam_pa_deg }: ImageFacts): Beam | undefined {
  const [majorDeg = 0, minorDeg = 0] = beam_arcsec?.map((arcsec) => arcsec / 3600) ?? [
    stated.majorDeg,
    stated.minorDeg,
  ];
  if (!(majorDeg > 0 && minorDeg > 0)) return undefined;
  const paDeg = beam_pa_deg ?? stated.paDeg ?? (Math.abs(majorDeg / minorDeg - 1) < 1e-3 ? 0 : undefined);
  if (paDeg === undefined)
    throw header.refuse('its beam is elliptical but has no angle (BPA); give it with --beam-pa-deg');
  return { majorDeg, minorDeg, paDeg };
}
