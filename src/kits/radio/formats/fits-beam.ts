import type { Beam } from '../model/beam.js';
import { findHdu } from './fits-file.js';
import { type Cards, type Header, real } from './fits-header.js';
import type { ImageHdu } from './fits-image.js';
import { openTable } from './fits-table.js';
import { degreesPer } from './units.js';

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

/** Each channel's beam: from CASA's BEAMS table, from cards such as BMAJ1, or else the whole image's. */
export function channelBeams(image: ImageHdu, stokesPlace: number): (channel: number) => Partial<Beam> {
  const { header } = image;
  const tabled = tabledBeams(image, stokesPlace);
  return (channel) => {
    const [majorDeg, minorDeg, paDeg] = ['BMAJ', 'BMIN', 'BPA'].map((name) => header.number(name + (channel + 1)));
    return tabled.get(channel) ?? (majorDeg === undefined ? headerBeam(header) : { majorDeg, minorDeg, paDeg });
  };
}

function tabledBeams({ header, siblingsPath }: ImageHdu, stokesPlace: number): Map<number, Beam> {
  const beams = new Map<number, Beam>();
  if (header.text('CASAMBM') !== 'true') return beams;
  const hdu = findHdu(siblingsPath, (each) => each.header.text('EXTNAME') === 'BEAMS', header.path);
  if (!hdu) return beams;
  const { columns, rowCount, numbers } = openTable(hdu);
  const read = (name: string, usualUnit?: string): Float64Array => {
    const index = columns.findIndex((column) => column.name === name);
    const factor = usualUnit ? degreesPer(columns[index]?.unit ?? usualUnit) : 1;
    if (index < 0 || !factor) throw header.refuse(`its BEAMS table has no usable ${name}; give --beam-arcsec`);
    return numbers(index).map((value) => value * factor);
  };
  const [majors, minors, angles] = [read('BMAJ', 'arcsec'), read('BMIN', 'arcsec'), read('BPA', 'deg')];
  const [channels, stokes] = [read('CHAN'), read('POL')];
  for (let row = 0; row < rowCount; row++) {
    if (stokes[row] === stokesPlace)
      beams.set(channels[row], { majorDeg: majors[row], minorDeg: minors[row], paDeg: angles[row] });
  }
  return beams;
}

export function beamCards({ majorDeg, minorDeg, paDeg }: Beam): Cards {
  return { BMAJ: real(majorDeg), BMIN: real(minorDeg), BPA: real(paDeg) };
}
