// What is read from a catalogue, and what each finder calls it.
export interface Quantity {
  field: string;
  /** PyBDSF's name, which is also what is written. */
  column: string;
  unit?: 'deg' | 'Jy' | 'Jy/beam';
  /** Those of Aegean, Hebog, Selavy and VizieR, in lower case and without separators. Earlier ones are preferred. */
  names: readonly string[];
}

export const QUANTITIES = {
  ra: { field: 'raDeg', column: 'RA', unit: 'deg', names: ['radeg', 'ra', 'raj2000', 'rightascension', 'radegcont'] },
  dec: {
    field: 'decDeg',
    column: 'DEC',
    unit: 'deg',
    names: ['decdeg', 'dec', 'dej2000', 'decj2000', 'declination', 'decdegcont'],
  },
  total_flux: {
    field: 'totalFluxJy',
    column: 'Total_flux',
    unit: 'Jy',
    names: ['totalflux', 'intflux', 'integratedflux', 'fluxint', 'stotal'],
  },
  peak_flux: { field: 'peakFluxJy', column: 'Peak_flux', unit: 'Jy/beam', names: ['peakflux', 'fluxpeak', 'speak'] },
  rms: { field: 'rmsJy', column: 'Isl_rms', unit: 'Jy/beam', names: ['islrms', 'localrms', 'rmsimage'] },
  snr: { field: 'snr', column: 'SNR', unit: undefined, names: ['snr'] },
  ra_error: {
    field: 'raErrorDeg',
    column: 'E_RA',
    unit: 'deg',
    names: ['era', 'errra', 'raerr', 'rightascensionerror', 'eraj2000'],
  },
  dec_error: {
    field: 'decErrorDeg',
    column: 'E_DEC',
    unit: 'deg',
    names: ['edec', 'errdec', 'decerr', 'declinationerror', 'edej2000'],
  },
  deconvolved_major: {
    field: 'deconvolvedMajorDeg',
    column: 'DC_Maj',
    unit: 'deg',
    names: ['dcmaj', 'deconvolvedmajor', 'majaxisdeconv'],
  },
} as const satisfies Record<string, Quantity>;

export type QuantityName = keyof typeof QUANTITIES;
export type QuantityField = (typeof QUANTITIES)[QuantityName]['field'];

/** For a table whose names or units are not known. */
export interface TableLayout {
  hdu?: string | number;
  columns?: Partial<Record<QuantityName, string>>;
  units?: Partial<Record<QuantityName, string>>;
}
