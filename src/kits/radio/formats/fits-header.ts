import { InputError } from '../../../core/errors.js';

export const BLOCK_BYTES = 2880;
export const CARD_BYTES = 80;

export type CardValue = string | number | boolean;

/** The cards of one header. Where a keyword repeats, the first counts. */
export class Header {
  readonly path: string;
  readonly history: string[] = [];
  readonly #values = new Map<string, CardValue>();

  constructor(path: string, cards: readonly string[]) {
    this.path = path;
    for (const card of cards) {
      const keyword = card.slice(0, 8).trim().toUpperCase();
      if (keyword === 'HISTORY') this.history.push(card.slice(8).trim());
      const value = card[8] === '=' && !this.#values.has(keyword) ? parseValue(card.slice(9)) : undefined;
      if (value !== undefined) this.#values.set(keyword, value);
    }
  }

  keywords(): string[] {
    return [...this.#values.keys()];
  }

  text(keyword: string): string | undefined {
    return this.#values.get(keyword)?.toString();
  }

  number(keyword: string): number | undefined {
    const value = this.#values.get(keyword);
    if (value === undefined || value === '') return undefined;
    // Some writers put numbers in quotes.
    const number = typeof value === 'string' ? parseValue(value) : value;
    if (typeof number !== 'number' || !Number.isFinite(number))
      throw this.refuse(`${keyword} should be a number, but is "${value}"`);
    return number;
  }

  /** For a fact that the job can do without, or get elsewhere. */
  numberIfAny(keyword: string): number | undefined {
    const value = parseValue(this.text(keyword) ?? '');
    return typeof value === 'number' && Number.isFinite(value) ? value : undefined;
  }

  /** A size that the file's structure depends on. */
  count(keyword: string, fallback?: number): number {
    const value = this.number(keyword) ?? fallback;
    if (value === undefined || !Number.isSafeInteger(value) || value < 0)
      throw this.refuse(`${keyword} is ${value ?? 'missing'}; the file is damaged`);
    return value;
  }

  refuse(reason: string): InputError {
    return new InputError(`${this.path}: ${reason}`);
  }
}

function parseValue(field: string): CardValue | undefined {
  const quoted = /^\s*'((?:[^']|'')*)'/.exec(field);
  if (quoted) return quoted[1].replaceAll("''", "'").trim();
  const bare = field.split('/')[0].trim();
  if (bare === '') return undefined;
  if (bare === 'T' || bare === 'F') return bare === 'T';
  const number = Number(bare.replace(/d/i, 'e'));
  return Number.isNaN(number) ? bare : number;
}

/** Marks a number that must be written as a real even when it is whole. */
export function real(value: number): { real: number } {
  return { real: value };
}

export type Cards = Record<string, CardValue | { real: number } | undefined>;

function formatValue(value: NonNullable<Cards[string]>): string {
  if (typeof value === 'string')
    return `'${value
      .replace(/[^ -~]/g, '?')
      .slice(0, 34)
      .replaceAll("'", "''")
      .padEnd(8)}'`;
  if (typeof value === 'boolean') return (value ? 'T' : 'F').padStart(20);
  const digits = typeof value === 'number' ? String(value) : String(value.real).replace(/^(-?\d+)(e|$)/, '$1.0$2');
  // casacore remarks on a number that overruns its field, but no digit is worth losing to that.
  const inExponent = Number(digits).toExponential();
  return (digits.length > 20 && inExponent.length <= 20 ? inExponent : digits).toUpperCase().padStart(20);
}

export function paddedLength(byteCount: number): number {
  return Math.ceil(byteCount / BLOCK_BYTES) * BLOCK_BYTES;
}

export function encodeHeader(cards: Cards): Uint8Array {
  const lines = Object.entries(cards).flatMap(([keyword, value]) =>
    value === undefined ? [] : `${keyword.padEnd(8)}= ${formatValue(value)}`,
  );
  const text = [...lines, 'END'].map((line) => line.padEnd(CARD_BYTES)).join('');
  return Buffer.from(text.padEnd(paddedLength(text.length)), 'latin1');
}
