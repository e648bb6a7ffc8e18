import type { Covariance } from '../../../numerics/geometry.js';
import { beamCards } from '../formats/fits-beam.js';
import { packRows, TableWriter, type TypedColumn } from '../formats/fits-table.js';
import { frameCards } from '../formats/fits-wcs.js';
import { gaussianArea, toEllipse } from '../model/beam.js';
import { Wcs, type WcsParameters } from '../model/wcs.js';
import type { TrueSource } from './population.js';

const TRUTH_COLUMNS: TypedColumn[] = [
  { name: 'Source_id', format: 'J' },
  ...Object.entries({
    RA: 'deg',
    DEC: 'deg',
    Total_flux: 'Jy',
    Peak_flux: 'Jy/beam',
    Maj: 'deg',
    Min: 'deg',
    PA: 'deg',
    Xposn: 'pix',
    Yposn: 'pix',
    SNR: undefined,
  }).map(([name, unit]): TypedColumn => ({ name, unit, format: 'D' })),
];

export function writeTruth(
  path: string,
  sources: readonly TrueSource[],
  coordinates: WcsParameters,
  beam: Covariance,
): string {
  const wcs = new Wcs(coordinates);
  const rows = sources.map(({ x, y, amplitude, shape, snr }, index) => {
    const [RA, DEC] = wcs.toSky(x, y);
    const { majorDeg, minorDeg, paDeg } = toEllipse(shape, wcs.scaleAt(x, y));
    const Total_flux = (amplitude * gaussianArea(shape)) / gaussianArea(beam);
    return {
      Source_id: index,
      RA,
      DEC,
      Total_flux,
      Peak_flux: amplitude,
      Maj: majorDeg,
      Min: minorDeg,
      PA: paDeg,
      Xposn: x,
      Yposn: y,
      SNR: snr,
    };
  });
  const cards = {
    EXTNAME: 'TRUTH',
    ...beamCards(toEllipse(beam, coordinates.degreesPerPixel)),
    ...frameCards(coordinates),
  };
  const table = new TableWriter(path, TRUTH_COLUMNS, cards);
  table.append(packRows(TRUTH_COLUMNS, rows));
  table.finish();
  return path;
}
