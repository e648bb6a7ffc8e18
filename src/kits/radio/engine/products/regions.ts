import { equinoxOf } from '../../formats/fits-wcs.js';
import { namedRows, startText } from '../../formats/text-tables.js';
import type { WcsParameters } from '../../model/wcs.js';
import type { CatalogueSink } from './catalogues.js';
import { GAUSSIAN_COLUMNS } from './columns.js';

const FRAMES = new Map([
  ['ICRS 2000', 'icrs'],
  ['FK5 2000', 'fk5'],
  ['FK4 1950', 'fk4'],
]);

/** DS9's name for the frame of the positions, if it has one. */
export function regionFrame(wcs: WcsParameters): string | undefined {
  return FRAMES.get(`${wcs.frame ?? 'ICRS'} ${equinoxOf(wcs)}`);
}

/** A DS9 ellipse at the half maximum of each Gaussian, tagged with its source. */
export function regionFile(path: string, wcs: WcsParameters): CatalogueSink {
  const write = startText(path, ['# Region file format: DS9 version 4.1', 'global color=green', `${regionFrame(wcs)}`]);
  const toRegion = (value: (name: string) => number): string => {
    const centre = ['RA', 'DEC'].map((name) => value(name).toFixed(8));
    const radii = ['Maj', 'Min'].map((name) => `${(1800 * value(name)).toFixed(6)}"`);
    // DS9 counts from west towards north.
    const angleDeg = ((value('PA') + 90) % 180).toFixed(3);
    return `ellipse(${centre},${radii},${angleDeg}) # tag={source ${value('Source_id')}}`;
  };
  return { append: (_, gaussians) => write(namedRows(gaussians, GAUSSIAN_COLUMNS).map(toRegion)), finish() {} };
}
