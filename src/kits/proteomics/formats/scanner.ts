// Delimited text, scanned as bytes. Only the cells that are asked for become strings.

const [LF, CR, SPACE, QUOTE, HASH, POINT, ZERO] = [10, 13, 32, 34, 35, 46, 48];
const POWERS_OF_TEN = Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));

/** A cursor over the rows in a buffer. */
export class Scanner {
  bytes: Buffer = Buffer.alloc(0);
  /** Where the next row starts. */
  position = 0;
  width = 0;
  line = 0;
  /** False for a last row that no line end follows. */
  isEnded = true;
  #nextLine = 1;
  /** Where each cell starts, and then one past the end of the last. */
  #starts: number[] = [0];
  readonly #separator: number;

  constructor(separator: number) {
    this.#separator = separator;
  }

  append(chunk: Buffer): void {
    this.bytes = Buffer.concat([this.bytes.subarray(this.position), chunk]);
    this.position = 0;
  }

  /** Moves to the next row, if all of it is there. */
  next(isLast: boolean): boolean {
    const { bytes } = this;
    const { length } = bytes;
    const separator = this.#separator;
    const starts = this.#starts;
    let at = this.position;
    let width = 0;
    let lines = 1;
    if (at >= length) return false;
    for (;;) {
      starts[width++] = at;
      if (bytes[at] === SPACE && bytes[at + 1] === QUOTE) at++;
      // A doubled quote closes and opens again.
      while (at < length && bytes[at] === QUOTE) {
        for (at++; at < length && bytes[at] !== QUOTE; at++) if (bytes[at] === LF) lines++;
        if (at++ === length) return false;
      }
      let byte = LF;
      for (; at < length; at++) {
        byte = bytes[at];
        if (byte === separator || (byte <= CR && (byte === LF || byte === CR))) break;
      }
      if (at === length || byte !== separator) break;
      at++;
    }
    if (!isLast && at + 1 >= length) return false;
    starts[width] = at + 1;
    this.width = width;
    this.isEnded = at < length;
    this.position = at + (bytes[at] === CR && bytes[at + 1] === LF ? 2 : 1);
    this.line = this.#nextLine;
    this.#nextLine += lines;
    return true;
  }

  text(column: number): string {
    if (column < 0 || column >= this.width) return '';
    const cell = this.bytes.toString(undefined, this.#starts[column], this.#starts[column + 1] - 1).trim();
    return cell.charCodeAt(0) === QUOTE ? cell.replace(/^"|"$/g, '').replaceAll('""', '"').trim() : cell;
  }

  /** The value of a cell of digits with at most one point, and else NaN. Up to 15 digits it is exact. */
  decimal(column: number): number {
    const { bytes } = this;
    const end = column < this.width ? this.#starts[column + 1] - 1 : 0;
    const start = this.#starts[column];
    let digits = 0;
    let point = -1;
    if (!(end - start < POWERS_OF_TEN.length && bytes[start] >= ZERO && start < end)) return Number.NaN;
    for (let at = start; at < end; at++) {
      const digit = bytes[at] - ZERO;
      if (digit >= 0 && digit <= 9) digits = 10 * digits + digit;
      else if (bytes[at] === POINT && point < 0) point = at;
      else return Number.NaN;
    }
    return point < 0 ? digits : digits / POWERS_OF_TEN[end - point - 1];
  }

  cells(from = 0): string[] {
    return Array.from({ length: this.width - from }, (_, index) => this.text(from + index));
  }

  /** Blank, or a comment. */
  isNoRow(): boolean {
    const first = this.bytes[this.#starts[0]];
    return first === HASH || ((first <= QUOTE || first === this.#separator) && this.#isBlank());
  }

  #isBlank(): boolean {
    for (let column = 0; column < this.width; column++) if (this.text(column)) return false;
    return true;
  }

  get nextLine(): number {
    return this.#nextLine;
  }
}
