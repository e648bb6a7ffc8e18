import { RADIAN_DEG } from '../model/sphere.js';

export function degreesPer(unit: string): number | undefined {
  const name = unit.trim().toLowerCase();
  if (/^deg(rees?)?$/.test(name)) return 1;
  if (/^arcmin/.test(name)) return 1 / 60;
  if (/^arcsec/.test(name)) return 1 / 3600;
  if (/^(h|hours?|hourangle)$/.test(name)) return 15;
  if (name === 'mas') return 1 / 3.6e6;
  return /^rad(ians?)?$/.test(name) ? RADIAN_DEG : undefined;
}

/** Of a flux, or a flux per beam, in any usual spelling. `MJY` is milli, as AIPS writes it; mega is only used per steradian. */
export function janskysPer(unit: string): number | undefined {
  const flux = unit.toLowerCase().replace(/\/\s*(beam|bm)|beam(\^|\*\*)?\(?-1\)?|[\s.]/g, '');
  const prefix = /^(|m|milli|u|µ|μ|micro)(jy|janskys?)$/.exec(flux)?.[1];
  if (prefix === undefined) return undefined;
  return prefix === '' ? 1 : prefix === 'm' || prefix === 'milli' ? 1e-3 : 1e-6;
}

/** Without a unit, FITS means hertz. Letter case is not trusted, so `mHz` is mega too. */
export function hertzPer(unit: string): number | undefined {
  return { '': 1, hz: 1, khz: 1e3, mhz: 1e6, ghz: 1e9 }[unit.trim().toLowerCase()];
}

export function metresPer(unit: string): number | undefined {
  return { '': 1, m: 1, km: 1e3, cm: 1e-2, mm: 1e-3, um: 1e-6 }[unit.trim().toLowerCase()];
}
