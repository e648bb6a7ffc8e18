// Checks and reads the cells of a sky model. Most are copied as they are, so a bad one would spoil the output.
import { plainNumber } from '../../../io/text-table.js';
import { fromSexagesimal } from './angles.js';
import type { Cells } from './model-cells.js';
import { degreesPer } from './units.js';

export const [PLUS, MINUS, POINT, COLON, COMMA, SPACE, OPENING, CLOSING, ZERO, LETTER_E] = Buffer.from('+-.:, []0e');
const LOWER_CASE_BIT = 0x20;

export interface Rule {
  expected: string;
  holds(bytes: Buffer, start: number, end: number): boolean;
}

function pastDigits(bytes: Buffer, from: number): number {
  let at = from;
  while (bytes[at] >= ZERO && bytes[at] <= ZERO + 9) at++;
  return at;
}

/** -1 if no number starts here. */
function pastNumber(bytes: Buffer, from: number): number {
  const first = from + Number(bytes[from] === PLUS || bytes[from] === MINUS);
  const point = pastDigits(bytes, first);
  const end = bytes[point] === POINT ? pastDigits(bytes, point + 1) : point;
  if (point === first && end <= point + 1) return -1;
  if ((bytes[end] | LOWER_CASE_BIT) !== LETTER_E) return end;
  const exponent = end + 1 + Number(bytes[end + 1] === PLUS || bytes[end + 1] === MINUS);
  const last = pastDigits(bytes, exponent);
  return last > exponent ? last : -1;
}

function pastSpaces(bytes: Buffer, from: number): number {
  let at = from;
  while (bytes[at] === SPACE) at++;
  return at;
}

const NUMBER: Rule = {
  expected: 'a number with a decimal point',
  holds: (bytes, start, end) => pastNumber(bytes, start) === end,
};

const LIST: Rule = {
  expected: 'a list such as [-0.7, 0.1]',
  holds(bytes, start, end) {
    if (bytes[start] !== OPENING) return NUMBER.holds(bytes, start, end);
    let at = pastSpaces(bytes, start + 1);
    while (at > 0 && bytes[at] !== CLOSING) {
      at = pastSpaces(bytes, pastNumber(bytes, at));
      if (bytes[at] === COMMA) at = pastSpaces(bytes, at + 1);
      else if (bytes[at] !== CLOSING) return false;
    }
    return at === end - 1;
  },
};

const WORD: Rule = {
  expected: 'text without a comma',
  holds(bytes, start, end) {
    for (let at = start; at < end; at++) if (bytes[at] === COMMA) return false;
    return true;
  },
};

function oneOf(...words: string[]): Rule {
  const spellings = words.map((word) => Buffer.from(word.toLowerCase()));
  return {
    expected: words.join(' or '),
    holds(bytes, start, end) {
      for (const word of spellings) {
        let length = 0;
        while ((bytes[start + length] | LOWER_CASE_BIT) === word[length]) length++;
        if (length === word.length && start + length === end) return true;
      }
      return false;
    },
  };
}

export function ruleOf(key: string): Rule {
  if (key === 'type') return oneOf('POINT', 'GAUSSIAN', 'SHAPELET', 'DISK');
  if (key === 'spectralindex') return LIST;
  return /^([iquv]|m..oraxis|orientation|reference\w+|rotationmeasure|polariz\w+)$/.test(key) ? NUMBER : WORD;
}

/** Of three numbers with `mark` between them, as every program writes them. NaN for anything else. */
export function fromUsualSpelling({ bytes, starts, ends }: Cells, place: number, mark: number): number {
  const sign = bytes[starts[place]];
  let [whole, field, marks, divisor] = [0, 0, 0, 0];
  for (let at = starts[place] + Number(sign === PLUS || sign === MINUS); at < ends[place]; at++) {
    const digit = bytes[at] - ZERO;
    if (digit >= 0 && digit <= 9) {
      field = 10 * field + digit;
      divisor *= 10;
    } else if (bytes[at] === mark && marks < 2 && (marks++ === 0 || field < 60)) {
      whole = 60 * (whole + field);
      field = 0;
    } else if (bytes[at] === POINT && marks === 2 && divisor === 0) divisor = 1;
    else return Number.NaN;
  }
  const seconds = field / (divisor || 1);
  return marks === 2 && seconds <= 60 ? ((sign === MINUS ? -1 : 1) * (whole + seconds)) / 3600 : Number.NaN;
}

/** A bare number is in degrees, as LSMTool takes it. */
export function fromAnySpelling(cell: string, isRa: boolean): number {
  const [, number = '', unit = 'deg'] = /^(.+?) *(deg|rad)?$/i.exec(cell) ?? [];
  return fromSexagesimal(cell, isRa) ?? Number(plainNumber(number)) * Number(degreesPer(unit));
}
