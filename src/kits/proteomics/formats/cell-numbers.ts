import { InputError } from '../../../core/errors.js';
import { plainNumber } from '../../../io/text-table.js';

const WITH_COMMA = /^[+-]?(\d+|[1-9]\d{0,2}([. \u00a0\u202f']\d{3})+),\d+(e[+-]?\d+)?$/i;
const WITH_GROUPS = /^[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$/;
/** Could be thousands in one locale, and decimals in another. */
const DOUBTFUL = /^[+-]?[1-9]\d{0,2},\d{3}$/;
/** Spectronaut's word for a value that failed its threshold. */
const NO_VALUE = /^filtered$/i;

/** Reads the numbers of one table, whose cells together tell whether a comma marks decimals. */
export class CellNumbers {
  #withPoint: string | undefined;
  #withComma: string | undefined;
  #doubt: string | undefined;

  read(cell: string, place: () => string): number {
    const plain = NO_VALUE.test(cell) ? Number.NaN : plainNumber(cell);
    if (plain !== undefined && Math.abs(plain) !== Infinity) return this.note(plain, place);
    if (DOUBTFUL.test(cell)) {
      this.#doubt ??= `${place()}: the comma in "${cell}" could mark decimals or thousands; save numbers without separators`;
      return Number(cell.replace(',', '.'));
    }
    if (WITH_COMMA.test(cell)) {
      this.#withComma ??= `"${cell}" (${place()})`;
      return Number(cell.replace(/[^\d,e+-]/gi, '').replace(',', '.'));
    }
    if (WITH_GROUPS.test(cell)) {
      this.#withPoint ??= `"${cell}" (${place()})`;
      return Number(cell.replaceAll(',', ''));
    }
    throw new InputError(`${place()}: "${cell.slice(0, 80)}" is not a finite number`);
  }

  /** Passes on a number that was written without a comma. */
  note(value: number, place: () => string): number {
    if (!this.#withPoint && value % 1) this.#withPoint = `"${value}" (${place()})`;
    return value;
  }

  /** Refuses a table that leaves its decimal mark in doubt. */
  finish(): void {
    if (this.#withPoint && this.#withComma)
      throw new InputError(
        `both ${this.#withPoint} and ${this.#withComma} occur, so the decimal mark is unclear; save numbers in one style`,
      );
    if (this.#doubt && !this.#withComma) throw new InputError(this.#doubt);
  }
}
