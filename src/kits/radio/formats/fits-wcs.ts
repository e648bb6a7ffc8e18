import { InputError } from '../../../core/errors.js';
import { type Matrix, matrixDeterminant } from '../../../numerics/geometry.js';
import { isProjection, PROJECTIONS } from '../model/projections.js';
import { RADIAN_DEG } from '../model/sphere.js';
import type { WcsParameters } from '../model/wcs.js';
import { axisType } from './fits-axes.js';
import { type Cards, type Header, real } from './fits-header.js';
import { degreesPer } from './units.js';

const AXIS_TYPE = /^(RA|DEC|GLON|GLAT)-+([A-Z]{3})(.*)$/;

export function hasSkyAxes(header: Header, axes: readonly number[]): boolean {
  return axes.every((axis) => AXIS_TYPE.test(axisType(header, axis)));
}

const SUPPLY = 'add it to the header, or give --pixel-arcsec and --centre-deg';

/** The celestial coordinate system of two axes, after Calabretta and Greisen (2002). */
export function readWcs(header: Header, [xAxis, yAxis]: readonly [number, number] = [1, 2]): WcsParameters {
  const types = [xAxis, yAxis].map((axis) => axisType(header, axis));
  const [first, second] = types.map((type) => AXIS_TYPE.exec(type));
  const names = [first?.[1], second?.[1]];
  if (!first || !second || first[2] !== second[2] || !['DEC RA', 'GLAT GLON'].includes(names.toSorted().join(' '))) {
    throw header.refuse(`it has no pair of sky axes such as RA---SIN and DEC--SIN; ${SUPPLY}`);
  }
  const [longitude, latitude] = names[0] === 'RA' || names[0] === 'GLON' ? [xAxis, yAxis] : [yAxis, xAxis];
  // The standard's default of 0 would put the sources somewhere else on the sky without a word.
  const required = (keyword: string): number => {
    const value = header.number(keyword);
    if (value === undefined) throw header.refuse(`it has no ${keyword}, so its place on the sky is unknown; ${SUPPLY}`);
    return value;
  };
  const unitDeg = (axis: number): number => {
    const unit = header.text(`CUNIT${axis}`);
    const factor = unit ? degreesPer(unit) : 1;
    if (factor === undefined) throw header.refuse(`CUNIT${axis} is "${unit}", which is not an angle`);
    return factor;
  };
  const referenceDeg: [number, number] = [
    required(`CRVAL${longitude}`) * unitDeg(longitude),
    required(`CRVAL${latitude}`) * unitDeg(latitude),
  ];

  const projection = first[2] === 'NCP' ? 'SIN' : first[2];
  if (
    !isProjection(projection) ||
    first[3] ||
    header.text('A_ORDER') ||
    hasOtherParameters(header, projection, longitude, latitude)
  ) {
    throw header.refuse(
      `the projection of "${types[0]}" or its parameters are not supported; reproject to one of ${Object.keys(PROJECTIONS).join(', ')}`,
    );
  }
  const slantOf = (index: number): number =>
    header.number(`PV${latitude}_${index}`) ?? (projection === 'SIN' ? header.number(`PROJP${index}`) : 0) ?? 0;
  const slant: [number, number] =
    first[2] === 'NCP' ? [0, 1 / Math.tan(referenceDeg[1] / RADIAN_DEG)] : [slantOf(1), slantOf(2)];

  const element = linearPart(header, longitude, latitude);
  const row = (axis: number): [number, number] => [
    element(axis, xAxis) * unitDeg(axis),
    element(axis, yAxis) * unitDeg(axis),
  ];
  const degreesPerPixel: Matrix = [...row(longitude), ...row(latitude)];
  if (!(Math.abs(matrixDeterminant(degreesPerPixel)) > 0))
    throw header.refuse(`it has no pixel size (CDELT${xAxis}, CDELT${yAxis}); ${SUPPLY}`);
  if (Math.abs(referenceDeg[1]) > 90 || !slant.every(Number.isFinite))
    throw header.refuse(`CRVAL${latitude} is ${referenceDeg[1]}, which this projection cannot have`);

  const galactic = names.includes('GLON');

  return {
    galactic,
    projection,
    slant,
    referencePx: [required(`CRPIX${xAxis}`) - 1, required(`CRPIX${yAxis}`) - 1],
    referenceDeg,
    degreesPerPixel,
    lonPoleDeg: header.number('LONPOLE') ?? header.number(`PV${longitude}_3`),
    latPoleDeg: header.number('LATPOLE') ?? header.number(`PV${longitude}_4`),
    ...(galactic ? {} : readFrame(header)),
  };
}

/** Distortions, or a reference point moved within the projection, would give wrong positions if ignored. */
function hasOtherParameters(
  header: Header,
  projection: keyof typeof PROJECTIONS,
  longitude: number,
  latitude: number,
): boolean {
  const understood = [
    `PV${longitude}_0`,
    `PV${longitude}_3`,
    `PV${longitude}_4`,
    ...(projection === 'SIN' ? [`PV${latitude}_1`, `PV${latitude}_2`] : []),
  ];
  const usual = (keyword: string): number =>
    keyword === `PV${longitude}_2` && PROJECTIONS[projection].zenithal ? 90 : 0;
  return header
    .keywords()
    .some(
      (keyword) =>
        new RegExp(`^PV[${longitude}${latitude}]_\\d+$`).test(keyword) &&
        !understood.includes(keyword) &&
        header.number(keyword) !== usual(keyword),
    );
}

/** Of the three spellings of scale and rotation, PC with CDELT wins over CD, and CD over CROTA. */
function linearPart(header: Header, longitude: number, latitude: number): (axis: number, pixelAxis: number) => number {
  const entry = (prefix: string, i: number, j: number): number | undefined =>
    header.number(`${prefix}${i}_${j}`) ??
    header.number(`${prefix}0${i}_0${j}`) ??
    header.number(`${prefix}00${i}00${j}`);
  const has = (prefix: string): boolean =>
    [longitude, latitude].some((i) => [longitude, latitude].some((j) => entry(prefix, i, j) !== undefined));
  const step = (axis: number): number => header.number(`CDELT${axis}`) ?? Number.NaN;
  if (has('PC') && !(has('CD') && Number.isNaN(step(longitude))))
    return (i, j) => (header.number(`CDELT${i}`) ?? 1) * (entry('PC', i, j) ?? Number(i === j));
  if (has('CD')) return (i, j) => entry('CD', i, j) ?? 0;
  const rotationRad = (header.number(`CROTA${latitude}`) ?? 0) / RADIAN_DEG;
  return (i, j) => step(j) * (i === j ? Math.cos(rotationRad) : Math.sin(rotationRad) * (i === longitude ? -1 : 1));
}

/** With neither keyword the standard says ICRS; with only an equinox, FK4 before 1984 and FK5 since. */
function readFrame(header: Header): Pick<WcsParameters, 'frame' | 'equinox'> {
  const equinox = Number((header.text('EQUINOX') ?? header.text('EPOCH'))?.replace(/^[JB]/i, '')) || undefined;
  const stated = header.text('RADESYS') ?? header.text('RADECSYS');
  return { frame: stated?.toUpperCase() || (equinox ? (equinox < 1984 ? 'FK4' : 'FK5') : 'ICRS'), equinox };
}

/** Of the positions that `Wcs.toSky` gives, counting ICRS as 2000. */
export function equinoxOf({ frame = 'ICRS', equinox }: Pick<WcsParameters, 'frame' | 'equinox'>): number {
  return frame === 'ICRS' ? 2000 : (equinox ?? (frame.startsWith('FK4') ? 1950 : 2000));
}

/** The equinox that a header states or implies, counting ICRS as 2000. Nothing when it says nothing. */
export function statedEquinox(header: Header): number | undefined {
  const stated = readFrame(header);
  return stated.frame !== 'ICRS' || header.text('RADESYS') || header.text('RADECSYS') ? equinoxOf(stated) : undefined;
}

export function requireEquinox(path: string, stated: number | undefined, image: WcsParameters): void {
  if (stated && stated !== equinoxOf(image))
    throw new InputError(
      `${path} has the equinox ${stated}, but the image has ${equinoxOf(image)}; convert one of them`,
    );
}

/** The frame of the positions that `Wcs.toSky` gives. */
export function frameCards({ frame = 'ICRS', equinox }: WcsParameters): Cards {
  return { RADESYS: frame, EQUINOX: equinox && frame !== 'ICRS' ? real(equinox) : undefined };
}

export function wcsCards(wcs: WcsParameters): Cards {
  const { galactic, projection, slant, referencePx, referenceDeg, degreesPerPixel: cd, lonPoleDeg, latPoleDeg } = wcs;
  // Radio software often reads CDELT and no matrix, so the scale goes there and only a rotation into PC.
  const steps = [
    Math.hypot(cd[0], cd[1]) * (Math.sign(cd[0]) || 1),
    Math.hypot(cd[2], cd[3]) * (Math.sign(cd[3]) || 1),
  ];
  const cards: Cards = {};
  for (const [index, name] of (galactic ? ['GLON-', 'GLAT-'] : ['RA---', 'DEC--']).entries()) {
    const axis = index + 1;
    cards[`CTYPE${axis}`] = name + projection;
    cards[`CRPIX${axis}`] = real(referencePx[index] + 1);
    cards[`CRVAL${axis}`] = real(referenceDeg[index]);
    cards[`CDELT${axis}`] = real(steps[index]);
    cards[`CUNIT${axis}`] = 'deg';
    if (cd[1] !== 0 || cd[2] !== 0)
      for (const j of [1, 2]) cards[`PC${axis}_${j}`] = real(cd[2 * index + j - 1] / steps[index]);
    if (slant.some(Boolean)) cards[`PV2_${axis}`] = real(slant[index]);
  }
  if (lonPoleDeg !== undefined) cards.LONPOLE = real(lonPoleDeg);
  if (latPoleDeg !== undefined) cards.LATPOLE = real(latPoleDeg);
  return galactic ? cards : { ...cards, ...frameCards(wcs) };
}
