import { RADIAN_DEG } from '../model/sphere.js';

export function degreesPer(unit: string): number | undefined {
  const name = unit.trim().toLowerCase();
  if (/^deg(rees?)?$/.test(name)) return 1;
  if (/^arcmin/.test(name)) return 1 / 60;
  if (/^arcsec/.test(name)) return 1 / 3600;
  return /^rad(ians?)?$/.test(name) ? RADIAN_DEG : undefined;
}

/** Of a flux, or a flux per beam, in any usual spelling. `MJY` is milli, as AIPS writes it; mega is only used per steradian. */
export function janskysPer(unit: string): number | undefined {
  const flux = unit.toLowerCase().replace(/\/\s*(beam|bm)|beam(\^|\*\*)?\(?-1\)?|[\s.]/g, '');
  const prefix = /^(|m|milli|u|µ|μ|micro)(jy|janskys?)$/.exec(flux)?.[1];
  if (prefix === undefined) return undefined;
  return prefix === '' ? 1 : prefix === 'm' || prefix === 'milli' ? 1e-3 : 1e-6;
}
