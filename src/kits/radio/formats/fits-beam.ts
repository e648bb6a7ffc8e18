import type { Beam } from '../model/beam.js';
import { findHdu } from './fits-file.js';
import { type Cards, type Header, real } from './fits-header.js';
import type { ImageHdu } from './fits-image.js';
import { openTable } from './fits-table.js';
import { degreesPer } from './units.js';

/** Cards win over AIPS history, where the last entry is the current one. */
export function headerBeam(header: Header): Partial<Beam> {
  const [majorDeg, minorDeg, paDeg] = ['BMAJ', 'BMIN', 'BPA'].map((keyword) => header.numberIfAny(keyword));
  if (majorDeg && minorDeg) return { majorDeg, minorDeg, paDeg };
  // Only the "AIPS CLEAN" line is in degrees; tasks such as CONVL log arcseconds.
  const entry = header.history.findLast((line) => /^AIPS\s+CLEAN\s+BMAJ/.test(line)) ?? '';
  const field = (name: string): number | undefined => {
    const value = Number(new RegExp(`${name}\\s*=\\s*(\\S+)`).exec(entry)?.[1].replace(/d/i, 'e'));
    return Number.isFinite(value) ? value : undefined;
  };
  return { majorDeg: field('BMAJ'), minorDeg: field('BMIN'), paDeg: field('BPA') };
}

/** Of a single plane. Cards for each channel may be left over from the cube that it was cut from. */
export function imageBeam(image: ImageHdu, stokesPlace: number): Partial<Beam> {
  const stated = headerBeam(image.header);
  const tabled = stated.majorDeg ? [] : tabledBeams(image, stokesPlace);
  return tabled.length === 1 ? tabled[0] : stated;
}

/** Each channel's beam: from CASA's BEAMS table, from cards such as BMAJ1, or else the whole image's. */
export function channelBeams(image: ImageHdu, stokesPlace: number, count: number): Partial<Beam>[] {
  const { header } = image;
  const tabled = tabledBeams(image, stokesPlace);
  if (tabled.length === count) return tabled;
  if (tabled.length > 0 || header.text('CASAMBM') === 'true')
    throw header.refuse(
      `it has ${count} channels, but a BEAMS table for ${tabled.length}; restore the table, or give --beam-arcsec`,
    );

  const suffixes = new Map(
    header
      .keywords()
      .flatMap((keyword) => /^BMAJ(\d+)$/.exec(keyword)?.[1] ?? [])
      .map((digits) => [Number(digits), digits]),
  );
  return Array.from({ length: count }, (_, channel) => {
    if (suffixes.size === 0) return headerBeam(header);
    const suffix = suffixes.get(suffixes.has(0) ? channel : channel + 1);
    const [majorDeg, minorDeg, paDeg] = ['BMAJ', 'BMIN', 'BPA'].map((name) =>
      suffix ? header.numberIfAny(name + suffix) : undefined,
    );
    return { majorDeg, minorDeg, paDeg };
  });
}

/** In the order of their channels. */
function tabledBeams({ header, siblingsPath }: ImageHdu, stokesPlace: number): Beam[] {
  const hdu = findHdu(siblingsPath, (each) => each.header.text('EXTNAME') === 'BEAMS', header.path);
  if (!hdu) return [];
  const { columns, numbers } = openTable(hdu);
  const read = (name: string, usualUnit?: string): Float64Array => {
    const index = columns.findIndex((column) => column.name === name);
    const factor = usualUnit ? degreesPer(columns[index]?.unit ?? usualUnit) : 1;
    if (index < 0 || !factor) throw header.refuse(`its BEAMS table has no usable ${name}; give --beam-arcsec`);
    return numbers(index).map((value) => value * factor);
  };
  const [majors, minors, angles] = [read('BMAJ', 'arcsec'), read('BMIN', 'arcsec'), read('BPA', 'deg')];
  const [channels, stokes] = [read('CHAN'), read('POL')];
  return [...channels.keys()]
    .filter((row) => stokes[row] === stokesPlace)
    .sort((a, b) => channels[a] - channels[b])
    .map((row) => ({ majorDeg: majors[row], minorDeg: minors[row], paDeg: angles[row] }));
}

export function beamCards({ majorDeg, minorDeg, paDeg }: Beam): Cards {
  return { BMAJ: real(majorDeg), BMIN: real(minorDeg), BPA: real(paDeg) };
}
