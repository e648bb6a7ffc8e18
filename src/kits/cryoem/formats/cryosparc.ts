// cryoSPARC's .cs files, which are NumPy arrays of records.
import { readFileSync } from 'node:fs';
import { InputError } from '../../../core/errors.js';
import { DEGREE, transposed, turnAbout } from '../../../numerics/rotations.js';
import type { Item } from './records.js';

export const NUMPY_SIGNATURE = '\x93NUMPY';

export interface CsFile {
  rows: number;
  fields: string[];
  /** Nothing for a field that it lacks. */
  numbers(field: string, row: number): number[] | undefined;
  text(field: string, row: number, encoding?: 'hex'): string | undefined;
}

type Getter = `get${'Float32' | 'Float64' | `${'Int' | 'Uint'}${8 | 16 | 32}` | 'BigInt64' | 'BigUint64'}`;

function getterOf(kind: string, bytes: number): Getter {
  return `get${kind === 'f' ? 'Float' : `${bytes === 8 ? 'Big' : ''}${kind === 'i' ? 'Int' : 'Uint'}`}${8 * bytes}` as Getter;
}

export function readCs(path: string): CsFile {
  const file = readFileSync(path);
  const cut = new InputError(`${path}: it is cut short; copy it again`);
  if (file.length < 12) throw cut;
  const start = file[6] === 1 ? 10 + file.readUInt16LE(8) : 12 + file.readUInt32LE(8);
  if (file.length < start) throw cut;
  const description = file.toString('latin1', 10, start);
  const rows = Number(/'shape':\s*\((\d+),\s*\)/.exec(description)?.[1]);
  const fields = new Map<
    string,
    { offset: number; kind: string; bytes: number; count: number; isBigEndian: boolean }
  >();
  let rowBytes = 0;
  for (const [, name, order, kind, size, shape = ''] of description.matchAll(
    /\('([^']*)',\s*'([<>|])(\w)(\d*)'(?:,\s*\(([\d, ]*)\))?\)/g,
  )) {
    if (!'fiubSV'.includes(kind))
      throw new InputError(`${path}: its field "${name}" has a type that is not read; export it from cryoSPARC`);
    const count = (shape.match(/\d+/g) ?? []).reduce((all, length) => all * Number(length), 1);
    fields.set(name, { offset: rowBytes, kind, bytes: Number(size), count, isBigEndian: order === '>' });
    rowBytes += count * Number(size);
  }
  if (fields.size === 0 || Number.isNaN(rows)) throw new InputError(`${path}: this NumPy file is no table of records`);
  if (file.length < start + rows * rowBytes) throw cut;
  const view = new DataView(file.buffer, file.byteOffset + start);
  return {
    rows,
    fields: [...fields.keys()],
    numbers(name, row) {
      const field = fields.get(name);
      if (!field) return undefined;
      const { offset, kind, bytes, count, isBigEndian } = field;
      return Array.from({ length: count }, (_, index) =>
        Number(view[getterOf(kind, bytes)](row * rowBytes + offset + index * bytes, !isBigEndian)),
      );
    },
    text(name, row, encoding) {
      const field = fields.get(name);
      const at = start + row * rowBytes + (field?.offset ?? 0);
      return field && file.toString(encoding ?? 'utf8', at, at + field.bytes).replace(/\0+$/, '');
    },
  };
}

/** Coordinates are fractions of the micrograph, whose rows `flipY` counts from the other end. */
function readRows(path: string, flipY: boolean): (Item & { uid?: string })[] {
  const { rows, numbers, text } = readCs(path);
  return Array.from({ length: rows }, (_, row) => {
    const number = (field: string): number | undefined => numbers(field, row)?.[0];
    const [stack, pose, uA, kv] = [
      text('blob/path', row),
      numbers('alignments3D/pose', row),
      number('ctf/df1_A'),
      number('ctf/accel_kv'),
    ];
    const [[height, width] = [], x, y] = [
      numbers('location/micrograph_shape', row),
      number('location/center_x_frac'),
      number('location/center_y_frac'),
    ];
    const shift = numbers('alignments3D/shift', row)?.map(
      (pixels) => pixels * (number('alignments3D/psize_A') || (number('blob/psize_A') ?? 1)),
    );
    const degrees = (field: string): number => (number(field) ?? 0) / DEGREE;
    return {
      source: path,
      uid: text('uid', row, 'hex'),
      image: stack ? { stack: stack.replace(/^>/, ''), index: number('blob/idx') ?? 0 } : undefined,
      micrograph: text('location/micrograph_path', row) ?? text('micrograph_blob/path', row),
      at: width && height && x !== undefined && y !== undefined ? [x * width, (flipY ? 1 - y : y) * height] : undefined,
      // Its pose turns the image's frame into the map's.
      rotation: pose && transposed(turnAbout(pose)),
      originA: shift && [shift[0], shift[1]],
      defocus:
        uA === undefined
          ? undefined
          : {
              uA,
              vA: number('ctf/df2_A') ?? uA,
              angleDeg: degrees('ctf/df_angle_rad'),
              phaseDeg: degrees('ctf/phase_shift_rad'),
            },
      optics: kv
        ? { kv, csMm: number('ctf/cs_mm') ?? 0, amplitudeContrast: number('ctf/amp_contrast') ?? 0 }
        : undefined,
      pixelA: number('blob/psize_A') ?? number('micrograph_blob/psize_A'),
      micrographPixelA: number('location/micrograph_psize_A'),
      class2d: number('alignments2D/class'),
    };
  });
}

/** A job splits each particle's fields between its own file and a passthrough one. */
export function readCryosparc(paths: readonly string[], flipY: boolean): Item[] {
  const byUid = new Map<unknown, Item>();
  for (const { uid, ...item } of paths.flatMap((path) => readRows(path, flipY))) {
    const known = Object.entries(byUid.get(uid) ?? {}).filter(([, value]) => value !== undefined);
    byUid.set(uid ?? item, { ...item, ...Object.fromEntries(known) });
  }
  return [...byUid.values()];
}
