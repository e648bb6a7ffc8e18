// SIMPLE's orientation text, box files, and CTFFIND's summary.
import { InputError } from '../../../core/errors.js';
import { parseNumber } from '../../../io/text-table.js';
import { DEGREE } from '../../../numerics/rotations.js';
import { fromEuler } from '../model/euler.js';
import type { Item } from './records.js';

const ANGSTROMS_PER_MICRON = 1e4;

export interface KeyValues {
  path: string;
  text(key: string): string | undefined;
  number(key: string): number | undefined;
}

function finite(cell: string, place: string): number {
  const value = parseNumber(cell, () => place);
  if (!Number.isFinite(value)) throw new InputError(`${place}: "${cell}" is not a finite number`);
  return value;
}

function numberedLines(text: string): [string, number][] {
  return text
    .split('\n')
    .map((line, index): [string, number] => [line.trim(), index + 1])
    .filter(([line]) => line && line[0] !== '#');
}

/** A record on each line that has a `key=value`. */
export function parseKeyValues(path: string, text: string): KeyValues[] {
  return numberedLines(text).flatMap(([line, lineNumber]) => {
    const values = new Map(Array.from(line.matchAll(/(\w+)=(\S*)/g), ([, key, value]) => [key.toLowerCase(), value]));
    const number = (key: string): number | undefined =>
      values.has(key) ? finite(values.get(key) ?? '', `${path}:${lineNumber}: ${key}`) : undefined;
    return values.size > 0 ? { path, text: (key: string) => values.get(key), number } : [];
  });
}

/** A particle's record points at that of its stack, which has the box, the optics, and the micrograph in its name. */
export function simpleItems(records: readonly KeyValues[]): Item[] {
  const isStack = ({ text }: KeyValues): boolean => Boolean(text('fromp') && !text('stkind'));
  const stacks = records.filter(isStack);
  return records
    .filter((record) => !isStack(record))
    .map((own): Item => {
      const [{ path }, stack] = [own, stacks[(own.number('stkind') ?? 0) - 1] as KeyValues | undefined];
      const word = (key: string): string | undefined => own.text(key) ?? stack?.text(key);
      const number = (key: string): number | undefined => own.number(key) ?? stack?.number(key);
      // What is not set is written as 0.
      const [dfx, kv, cornerX, box] = [number('dfx') || undefined, number('kv'), number('xpos'), number('box')];
      const hasPose = ['e1', 'e2', 'e3'].some(word);
      return {
        source: path,
        micrograph: word('intg') ?? word('movie') ?? word('stk'),
        at: cornerX !== undefined && box ? [cornerX + box / 2, (number('ypos') ?? 0) + box / 2] : undefined,
        rotation: hasPose ? fromEuler(number('e1') ?? 0, number('e2') ?? 0, number('e3') ?? 0) : undefined,
        originPx: hasPose ? [number('x') ?? 0, number('y') ?? 0] : undefined,
        defocus:
          dfx === undefined
            ? undefined
            : {
                uA: dfx * ANGSTROMS_PER_MICRON,
                vA: (number('dfy') ?? dfx) * ANGSTROMS_PER_MICRON,
                angleDeg: number('angast') ?? 0,
                phaseDeg: (number('phshift') ?? 0) / DEGREE,
              },
        optics: kv ? { kv, csMm: number('cs') ?? 0, amplitudeContrast: number('fraca') ?? 0 } : undefined,
        pixelA: number('smpd'),
        class2d: number('class') || undefined,
        isRejected: number('state') === 0,
      };
    });
}

/** Lines before the first that starts with a digit are a title. */
function numberRows(path: string, text: string, least: number, what: string): number[][] {
  const lines = numberedLines(text);
  const first = Math.max(
    0,
    lines.findIndex(([line]) => /^[-+.]?\d/.test(line)),
  );
  return lines.slice(first).flatMap(([line, number]) => {
    const cells = line.split(/[\s;]/.test(line) ? /,?[\s;]+/ : ',').filter(Boolean);
    if (cells.length === 0) return [];
    if (cells.length < least)
      throw new InputError(`${path}:${number}: a row needs ${what}, so the file is cut short or of another kind`);
    return [cells.slice(0, least).map((cell) => finite(cell, `${path}:${number}`))];
  });
}

export function parseBoxes(path: string, text: string): Item[] {
  const rows = numberRows(path, text, 4, "a corner's x and y, a width and a height");
  return rows.map(([x, y, width, height]) => ({ source: path, at: [x + width / 2, y + height / 2] }));
}

export function parseCtffind(path: string, text: string): Item[] {
  const micrograph = /^# Input file: (.*?) ;/m.exec(text)?.[1];
  const rows = numberRows(path, text, 5, 'a number, two defoci, an angle and a phase');
  if (rows.length !== 1)
    throw new InputError(`${path}: it has ${rows.length} fits, but must be that of one micrograph`);
  return rows.map(([, uA, vA, angleDeg, phase]) => ({
    source: path,
    micrograph,
    defocus: { uA, vA, angleDeg, phaseDeg: phase / DEGREE },
  }));
}
