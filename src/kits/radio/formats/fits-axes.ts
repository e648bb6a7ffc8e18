// What the axes of an image are. Axes count from 1, as in a header, and places along them from 0.
import type { Hdu } from './fits-file.js';
import type { Header } from './fits-header.js';
import { hertzPer, metresPer } from './units.js';

export interface Axes {
  sky: [x: number, y: number];
  /** The place of total intensity, if there is a Stokes axis. */
  stokes: Record<number, number>;
  /** The remaining axis that has more than one plane. */
  channels?: number;
}

const LIGHT_SPEED_M_S = 299_792_458;
/** Headers of two-dimensional images often still describe this many. */
const DESCRIBED_AXES = 4;

export function axisType(header: Header, axis: number): string {
  return header.text(`CTYPE${axis}`)?.toUpperCase() ?? '';
}

function axesUpTo(count: number): number[] {
  return Array.from({ length: count }, (_, index) => index + 1);
}

export function readAxes({ header, axes: lengths }: Hdu): Axes {
  const all = axesUpTo(lengths.length);
  const named = all.filter((axis) => /^(RA|DEC|GLON|GLAT)-/.test(axisType(header, axis)));
  const found: Axes = { sky: named.length === 2 ? [named[0], named[1]] : [1, 2], stokes: {} };
  for (const axis of all.filter((each) => !found.sky.includes(each) && lengths[each - 1] > 1)) {
    if (axisType(header, axis) === 'STOKES') {
      const [first, second] = [0, 1].map((place) => axisValue(header, axis, place, 1));
      const place = (1 - first) / (second - first);
      if (!Number.isInteger(place) || place < 0 || place >= lengths[axis - 1])
        throw header.refuse('none of its Stokes planes is total intensity');
      found.stokes[axis] = place;
    } else {
      if (found.channels) throw header.refuse('it has more than one axis of planes besides Stokes; extract one plane');
      found.channels = axis;
    }
  }
  return found;
}

export function isOtherStokes({ header, axes }: Hdu): boolean {
  return axesUpTo(Math.max(DESCRIBED_AXES, axes.length)).some(
    (axis) => axisType(header, axis) === 'STOKES' && !(axes[axis - 1] > 1) && axisValue(header, axis, 0, 1) !== 1,
  );
}

/** `fallback` stands for a missing value or step. */
function axisValue(header: Header, axis: number, place: number, fallback: number): number {
  const [value = fallback, pixel = 1, step = fallback] = ['CRVAL', 'CRPIX', 'CDELT'].map((name) =>
    header.numberIfAny(name + axis),
  );
  const [matrixStep, factor = 1] = ['CD', 'PC'].map((name) => header.numberIfAny(`${name}${axis}_${axis}`));
  return place + 1 === pixel ? value : value + (place + 1 - pixel) * (matrixStep ?? step * factor);
}

/** Of a channel, or else of the whole image. Nothing when the header does not say. */
export function readFrequencyHz({ header, axes }: Hdu, channel?: { axis: number; place: number }): number | undefined {
  const restHz = ['RESTFRQ', 'RESTFREQ', 'FREQ0', 'FREQ', 'REFFREQ']
    .map((keyword) => Number(header.text(keyword)))
    .find((value) => value > 0);
  const candidates = channel
    ? [alongAxis(header, channel.axis, channel.place, restHz)]
    : [...axesUpTo(Math.max(DESCRIBED_AXES, axes.length)).map((axis) => alongAxis(header, axis, 0, restHz)), restHz];
  return candidates.find((frequencyHz) => frequencyHz !== undefined && frequencyHz > 0 && frequencyHz < Infinity);
}

function alongAxis(header: Header, axis: number, place: number, restHz = Number.NaN): number | undefined {
  const type = axisType(header, axis);
  // Greisen et al. (2006) name axes that are not linear by a suffix such as -LOG or -F2W. AIPS's name a rest frame.
  if (!/^(FREQ|WAVE|LAMBDA|VRAD|VELO|VOPT|FELO)/.test(type) || /-(LOG|TAB|\w2\w)$/.test(type)) return undefined;
  const [value, unit] = [axisValue(header, axis, place, Number.NaN), header.text(`CUNIT${axis}`) ?? ''];
  if (type.startsWith('FREQ')) return value * (hertzPer(unit) ?? Number.NaN);
  const metres = value * (metresPer(unit.replace(/\s*(\/\s*s|s-1)$/i, '')) ?? Number.NaN);
  if (/^(WAVE|LAMBDA)/.test(type)) return LIGHT_SPEED_M_S / metres;
  return /^(VOPT|FELO)/.test(type) ? restHz / (1 + metres / LIGHT_SPEED_M_S) : restHz * (1 - metres / LIGHT_SPEED_M_S);
}
