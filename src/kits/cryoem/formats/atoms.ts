// Atomic models, as PDB or mmCIF. Only the first model of a file counts.
import { writeFileSync } from 'node:fs';
import { InputError } from '../../../core/errors.js';
import { eachLine } from '../../../io/chunks.js';
import { isStar } from './items.js';
import { columnOf, readStar, type StarTable, starNumber } from './star.js';

export interface Atom {
  /** In capitals. */
  element: string;
  /** In Å. */
  position: readonly number[];
  occupancy: number;
  bFactorA2: number;
  isHetero?: boolean;
  chain?: string;
}

/** Without its own column, the element is the start of the atom's name, which is aligned for that. */
function pdbElement(line: string): string {
  const stated = line.slice(76, 78).trim();
  if (/^[a-z]+$/i.test(stated)) return stated.toUpperCase();
  const name = line.slice(12, 16).toUpperCase();
  return /^H...$/.test(name) && !name.includes(' ') ? 'H' : name.slice(0, 2).replace(/[^A-Z]/g, '');
}

function field(line: string, start: number, end: number, blank = Number.NaN): number {
  const text = line.slice(start, end);
  return Number(text) || (text.trim() ? Number(text) : blank);
}

async function readPdb(path: string): Promise<Atom[]> {
  const atoms: Atom[] = [];
  let isOver = false;
  await eachLine(path, (line, number) => {
    isOver ||= line.startsWith('ENDMDL');
    const isHetero = line.startsWith('HETATM');
    if (isOver || !(isHetero || line.startsWith('ATOM'))) return;
    const position = [field(line, 30, 38), field(line, 38, 46), field(line, 46, 54)];
    const occupancy = field(line, 54, 60, 1);
    const bFactorA2 = field(line, 60, 66, 0);
    if (line.length < 54 || !Number.isFinite(position[0] + position[1] + position[2] + occupancy + bFactorA2))
      throw new InputError(`${path}:${number}: this atom is cut short, or its numbers are not in their columns`);
    atoms.push({ element: pdbElement(line), position, occupancy, bFactorA2, isHetero, chain: line[21] });
  });
  return atoms;
}

const CIF_LABELS = [
  'Cartn_x',
  'Cartn_y',
  'Cartn_z',
  'type_symbol',
  'occupancy',
  'B_iso_or_equiv',
  'group_PDB',
  'auth_asym_id',
  'pdbx_PDB_model_num',
];

async function readCif(path: string): Promise<Atom[]> {
  const atoms: Atom[] = [];
  let columns: number[] | undefined;
  let firstModel: string | undefined;
  const take = (table: StarTable, row: string[]): boolean => {
    if (!table.labels[0].startsWith('atom_site.')) return true;
    columns ??= CIF_LABELS.map((label) => columnOf(table, `atom_site.${label}`));
    const [x, y, z, element, occupancy, bFactor, group, chain, model] = columns;
    if (Math.min(x, y, z, element) < 0)
      throw new InputError(`${path}: its atoms need Cartn_x, Cartn_y, Cartn_z and type_symbol`);
    firstModel ??= row[model];
    const optional = (column: number, blank: number): number =>
      /^[?.]?$/.test(row[column] ?? '') ? blank : starNumber(table, row, column);
    if (row[model] === firstModel)
      atoms.push({
        element: row[element].toUpperCase(),
        position: [starNumber(table, row, x), starNumber(table, row, y), starNumber(table, row, z)],
        occupancy: optional(occupancy, 1),
        bFactorA2: optional(bFactor, 0),
        isHetero: row[group] === 'HETATM',
        chain: row[chain],
      });
    return true;
  };
  await readStar(path, take);
  return atoms;
}

export async function readAtoms(path: string): Promise<Atom[]> {
  const atoms = await ((await isStar(path)) ? readCif(path) : readPdb(path));
  if (atoms.length === 0) throw new InputError(`${path}: it has no atoms, as PDB or mmCIF would`);
  return atoms;
}

/** Each atom is a residue of its own. */
export function writePdb(path: string, atoms: readonly Atom[]): string {
  const lines = atoms.map(({ element, position, occupancy, bFactorA2 }, index) => {
    const numbers = [
      ...position.map((value) => value.toFixed(3).padStart(8)),
      ...[occupancy, bFactorA2].map((value) => value.toFixed(2).padStart(6)),
    ];
    const [serial, residue] = [String((index + 1) % 1e5).padStart(5), String((index + 1) % 1e4).padStart(4)];
    return `HETATM${serial} ${element.padStart(2)}   UNL A${residue}    ${numbers.join('')}          ${element.padStart(2)}\n`;
  });
  writeFileSync(path, `${lines.join('')}END\n`);
  return path;
}
