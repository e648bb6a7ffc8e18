// PyBDSF's column names, order and units, so that its users' scripts read these tables unchanged.
import type { TypedColumn } from '../../formats/fits-table.js';

function plain(unit: string | undefined, ...names: string[]): TypedColumn[] {
  return names.map((name) => ({ name, unit, format: 'D' }));
}

function withErrors(unit: string | undefined, ...names: string[]): TypedColumn[] {
  return names.flatMap((name) => plain(unit, name, `E_${name}`));
}

function ids(...names: string[]): TypedColumn[] {
  return names.map((name) => ({ name, format: 'J' }));
}

const POSITION_AND_FLUX = [
  ...withErrors('deg', 'RA', 'DEC'),
  ...withErrors('Jy', 'Total_flux'),
  ...withErrors('Jy/beam', 'Peak_flux'),
];
const SHAPES = ['', 'DC_'].flatMap((prefix) =>
  ['', '_img_plane'].flatMap((suffix) =>
    withErrors('deg', ...['Maj', 'Min', 'PA'].map((name) => prefix + name + suffix)),
  ),
);
const ISLAND = [
  ...withErrors('Jy', 'Isl_Total_flux'),
  ...plain('Jy/beam', 'Isl_rms', 'Isl_mean', 'Resid_Isl_rms', 'Resid_Isl_mean'),
];
const CODE: TypedColumn = { name: 'S_Code', format: 'A' };

export const SOURCE_COLUMNS = [
  ...ids('Source_id', 'Isl_id'),
  ...POSITION_AND_FLUX,
  ...withErrors('deg', 'RA_max', 'DEC_max'),
  ...SHAPES,
  ...ISLAND,
  CODE,
];

export const GAUSSIAN_COLUMNS = [
  ...ids('Gaus_id', 'Isl_id', 'Source_id', 'Wave_id'),
  ...POSITION_AND_FLUX,
  ...withErrors('pix', 'Xposn', 'Yposn'),
  ...SHAPES,
  ...ISLAND,
  ...plain('Jy/beam', 'Wave_Isl_rms', 'Wave_Isl_mean'),
  CODE,
];

export const FORCED_COLUMNS = [
  ...ids('Position_id'),
  ...plain('deg', 'RA', 'DEC'),
  ...plain('pix', 'Xposn', 'Yposn'),
  ...withErrors('Jy/beam', 'Peak_flux'),
  ...plain('Jy/beam', 'Local_rms'),
];

/** What a cube adds to each source or position. Its channels count from 1 here. */
export function spectralColumns(channelCount: number): TypedColumn[] {
  const channels = Array.from({ length: channelCount }, (_, index) => [
    ...withErrors('Jy', `Total_flux_ch${index + 1}`),
    ...plain('Hz', `Freq_ch${index + 1}`),
  ]);
  return channelCount > 0
    ? [...plain('Hz', 'Freq_mean'), ...withErrors(undefined, 'Spec_Indx'), ...channels.flat()]
    : [];
}
