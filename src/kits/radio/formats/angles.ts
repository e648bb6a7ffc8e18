const TICKS_PER_SECOND = 1e6;

/** In degrees, of `12:30:45.6`, `12 30 45.6` or `12h30m45.6s`. Right ascension is in hours unless marked as degrees. */
export function fromSexagesimal(cell: string, isRa: boolean): number | undefined {
  const [, sign, whole, mark, minutes, seconds] =
    /^([+\u2212-]?)(\d+)([:hd°. ])\s*([0-5]?\d)[:m'. ]\s*([0-5]?\d(?:\.\d*)?|60(?:\.0*)?)[s"]?$/.exec(cell) ?? [];
  const value = Number(whole) + Number(minutes) / 60 + Number(seconds) / 3600;
  // With points, as in 52.20.49.4, casacore means degrees.
  const inHours = isRa && mark !== 'd' && mark !== '°' && mark !== '.';
  if (!whole || (inHours && value > 24)) return undefined;
  return (sign && sign !== '+' ? -1 : 1) * (inHours ? 15 : 1) * value;
}

/** Rounded as a whole, so that the seconds never read 60. */
function toSexagesimal(value: number, separator: string): string {
  const ticks = Math.round(Math.abs(value) * 3600 * TICKS_PER_SECOND);
  const seconds = Math.floor(ticks / TICKS_PER_SECOND);
  const fields = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60];
  const fraction = String(ticks % TICKS_PER_SECOND).padStart(6, '0');
  return `${value < 0 ? '-' : ''}${fields.map((field) => String(field).padStart(2, '0')).join(separator)}.${fraction}`;
}

/** As sky models spell a position. */
export function toSkyModelPosition(raDeg: number, decDeg: number): [ra: string, dec: string] {
  return [toSexagesimal(raDeg / 15, ':'), toSexagesimal(decDeg, '.')];
}
