import { statSync } from 'node:fs';
import { InputError, StageError } from '../core/errors.js';
import { holds, type Sense } from '../core/gate.js';
import { readText } from './files.js';
import type { Readings } from './readings.js';
import { parseNumber, parseTextTable } from './text-table.js';

/** Tens of thousands of metrics. Anything larger is data, and would stall the driver. */
const MOST_BYTES = 4 << 20;

const COLUMNS = ['name', 'value', 'floor', 'pass', 'sense'] as const;
type Row = Record<(typeof COLUMNS)[number], string>;

const ALIASES = new Map([
  ['metric', 'name'],
  ['threshold', 'floor'],
  ['limit', 'floor'],
  ['passed', 'pass'],
  ['ok', 'pass'],
  ['status', 'pass'],
  ['result', 'pass'],
  ['verdict', 'pass'],
]);
const REMARKS = /^(|units?|notes?|remarks?|comments?|description|because)$/;
const NO_VALUE = /^(|-+|n\/?a|nan|none|null)$/i;

function columnName(cell: string): string {
  const name = cell.toLowerCase();
  return ALIASES.get(name) ?? name;
}

function isHeader(cells: string[]): boolean {
  const names = cells.map(columnName);
  return names.includes('name') && names.includes('value');
}

export function readMetricsFile(path: string, readings: Readings, parse = readMetricsTable): void {
  const stats = statSync(path);
  if (!stats.isFile() || stats.size > MOST_BYTES)
    throw new StageError('metrics', `${path}: metrics must be a plain file of at most ${MOST_BYTES >> 20} MiB`);
  try {
    parse(readText(path), path, readings);
  } catch (error) {
    throw error instanceof StageError ? new StageError('metrics', error.message) : error;
  }
}

/** Reads `name value [floor pass sense]` rows. With a header, the columns may come in any order. */
export function readMetricsTable(text: string, path: string, readings: Readings): void {
  const { header, headerLine, above, rows, decimalCommas } = parseTextTable(text, isHeader);
  // Dropping it as a title could drop a failure.
  const stray = above.find(
    ({ cells }) => cells.length >= 2 && /^[+-]?\.?\d[\d.,eEdD+-]*$/.test(cells[1]) && !/\s/.test(cells[0]),
  );
  if (stray)
    throw new InputError(
      `${path}:${stray.line}: a metric stands above the header; move it below, or start the line with #`,
    );
  const columns: readonly string[] = header?.map(columnName) ?? COLUMNS;
  // A column that is not understood might hold a floor or a verdict.
  const unknown = columns.find((column) => !COLUMNS.some((known) => known === column) && !REMARKS.test(column));
  if (unknown)
    throw new InputError(
      `${path}:${headerLine}: unknown column "${unknown}"; use ${COLUMNS.join(', ')}, unit and note`,
    );
  const repeated = COLUMNS.find((column) => columns.indexOf(column) !== columns.lastIndexOf(column));
  if (repeated) throw new InputError(`${path}:${headerLine}: two columns stand for "${repeated}"; remove one`);
  const senses = new Map<string, Sense>();

  for (const { line, cells: written } of rows) {
    const where = `${path}:${line}`;
    const cells = header ? written : written.flatMap(withoutAssignment);
    if (cells.length < 2 || cells.slice(columns.length).some(Boolean)) {
      throw new InputError(`${where}: expected "name value" or "${columns.join(' ')}", but found "${cells.join(' ')}"`);
    }
    const row = Object.fromEntries(COLUMNS.map((column) => [column, cells[columns.indexOf(column)] ?? ''])) as Row;
    const name = row.name.replace(/[:=]$/, '');
    const value = parseNumber(row.value, () => where, decimalCommas);
    const floor = parseNumber(row.floor, () => where, decimalCommas);
    const sense = parseSense(row.sense, where);
    const stated = parseVerdict(row.pass, where);

    const otherBound = sense && senses.has(name) && senses.get(name) !== sense && readings.metrics.get(name) === value;
    if (otherBound) senses.delete(name);
    else readings.add(name, value, where);
    if (sense && !otherBound) senses.set(name, sense);

    const hasFloor = !Number.isNaN(floor);
    if (hasFloor ? !sense && stated === undefined : sense) {
      throw new InputError(`${where}: a floor needs both its value and either "pass" or a sense of min or max`);
    }
    if (!hasFloor && stated === undefined) continue;
    const measurement = readings.metrics.get(name);
    readings.checks.push({
      metric: name,
      value: measurement,
      sense,
      floor: Number.isFinite(floor) ? floor : undefined,
      passed:
        stated !== false && (sense ? holds(measurement, sense, floor) : typeof measurement === 'number' || !hasFloor),
      because: stated === false ? 'the program marks it as failed' : "the program's own floor",
      declaredAt: where,
    });
  }
}

/** `name = value` and `name=value` are the same as `name value`. */
function withoutAssignment(cell: string, index: number, cells: readonly string[]): string[] {
  if (cells.length === 1) return cell.split(/[=:](?=[^=:]*$)/);
  return index === 1 && /^[=:]$/.test(cell) ? [] : [cell];
}

function parseSense(cell: string, where: string): Sense | undefined {
  if (/^(min|>=)$/i.test(cell)) return 'min';
  if (/^(max|<=)$/i.test(cell)) return 'max';
  if (NO_VALUE.test(cell) || /^report$/i.test(cell)) return undefined;
  throw new InputError(`${where}: the sense "${cell}" must be min, max or report`);
}

function parseVerdict(cell: string, where: string): boolean | undefined {
  if (/^(1|t|\.?true\.?|y|yes|ok|pass|passed)$/i.test(cell)) return true;
  if (/^(0|f|\.?false\.?|n|no|fail|failed)$/i.test(cell)) return false;
  if (NO_VALUE.test(cell)) return undefined;
  throw new InputError(`${where}: the "pass" column holds "${cell}"; write true or false`);
}
