// RELION's tables of particles and micrographs, from version 3.0 on.
import { InputError } from '../../../core/errors.js';
import { fromEuler, toEuler } from '../model/euler.js';
import { type Item, originInA } from './records.js';
import { columnOf, readStar, type StarRecord, type StarTable, starNumber, writeStar } from './star.js';

const TELLING_LABELS = [
  'rlnImageName',
  'rlnMicrographName',
  'rlnCoordinateX',
  'rlnAngleRot',
  'rlnDefocusU',
  'rlnClassNumber',
];

/** Reads by label from a row, or else from its optics group. */
function itemReader(table: StarTable, groups: StarTable | undefined): (row: string[]) => Item {
  const { path } = table;
  const groupColumn = columnOf(table, 'rlnOpticsGroup');
  const byGroup = new Map(groups?.rows.map((row) => [Number(row[columnOf(groups, 'rlnOpticsGroup')]), row]));
  const columns = new Map<string, [own: number, shared: number]>();
  return (row) => {
    const group = groupColumn >= 0 ? byGroup.get(Number(row[groupColumn])) : groups?.rows[0];
    if (groups && !group) throw new InputError(`${path}: it has no optics group ${row[groupColumn]}`);
    const placesOf = (name: string): [number, number] => {
      const known = columns.get(name) ?? [columnOf(table, `rln${name}`), groups ? columnOf(groups, `rln${name}`) : -1];
      columns.set(name, known);
      return known;
    };
    const number = (name: string): number | undefined => {
      const [own, shared] = placesOf(name);
      return own >= 0
        ? starNumber(table, row, own)
        : groups && group && shared >= 0
          ? starNumber(groups, group, shared)
          : undefined;
    };
    const pair = (first: string, second: string): [number, number] | undefined => {
      const [x, y] = [number(first), number(second)];
      if ((x === undefined) !== (y === undefined))
        throw new InputError(`${path}: it needs both _rln${first} and _rln${second}`);
      return x === undefined || y === undefined ? undefined : [x, y];
    };
    const image = /^(?:(\d+)@)?(.+?)(:mrcs?)?$/.exec(row[placesOf('ImageName')[0]] ?? '');
    const [direction, defocusA, lens] = [
      pair('AngleRot', 'AngleTilt'),
      pair('DefocusU', 'DefocusV'),
      number('Voltage'),
    ];
    const [detectorUm, magnification] = [number('DetectorPixelSize'), number('Magnification')];
    const [csMm, amplitudeContrast] = [number('SphericalAberration'), number('AmplitudeContrast')];
    const pixelA =
      number('ImagePixelSize') ??
      number('MicrographPixelSize') ??
      (detectorUm && magnification && (1e4 * detectorUm) / magnification);
    return {
      source: path,
      image: image ? { stack: image[2], index: Number(image[1] ?? 1) - 1 } : undefined,
      micrograph: row[placesOf('MicrographName')[0]],
      at: pair('CoordinateX', 'CoordinateY'),
      rotation: direction && fromEuler(...direction, number('AnglePsi') ?? 0),
      originA: pair('OriginXAngst', 'OriginYAngst'),
      originPx: pair('OriginX', 'OriginY'),
      defocus: defocusA && {
        uA: defocusA[0],
        vA: defocusA[1],
        angleDeg: number('DefocusAngle') ?? 0,
        phaseDeg: number('PhaseShift') ?? 0,
      },
      optics:
        lens && csMm !== undefined && amplitudeContrast !== undefined
          ? { kv: lens, csMm, amplitudeContrast }
          : undefined,
      pixelA,
      // Movies and particles may each have been binned, so other sizes count only if they agree.
      micrographPixelA:
        number('MicrographPixelSize') ??
        ((number('MicrographOriginalPixelSize') ?? pixelA) === pixelA ? pixelA : undefined),
      class2d: number('ClassNumber'),
      half: number('RandomSubset'),
    };
  };
}

const isOptics = ({ block }: StarTable): boolean => /^optics$/i.test(block);
const holdsItems = (table: StarTable): boolean =>
  !isOptics(table) && TELLING_LABELS.some((label) => columnOf(table, label) >= 0);

export async function readRelion(path: string): Promise<Item[]> {
  const items: Item[] = [];
  let groups: StarTable | undefined;
  let current: { table: StarTable; read?: (row: string[]) => Item } | undefined;
  const tables = await readStar(path, (table, row) => {
    if (isOptics(table)) groups = table;
    if (current?.table !== table) current = { table, read: holdsItems(table) ? itemReader(table, groups) : undefined };
    return current.read !== undefined && items.push(current.read(row)) > 0;
  });
  // RELION leaves out the labels of a table without rows.
  if (!tables.some(holdsItems) && tables.some((table) => !isOptics(table) && table.labels.length > 0))
    throw new InputError(`${path}: it has no table of particles or micrographs`);
  return items;
}

function ctfLabels({ defocus }: Item): StarRecord {
  return {
    rlnDefocusU: defocus?.uA,
    rlnDefocusV: defocus?.vA,
    rlnDefocusAngle: defocus?.angleDeg,
    rlnPhaseShift: defocus?.phaseDeg,
  };
}

/** Numbers the different optics of some items as they are met. */
function opticsGroups(
  items: Iterable<Item>,
  more: StarRecord,
): { records: StarRecord[]; numberOf(item: Item): number } {
  const keyOf = ({ optics }: Item): string => `${optics?.kv} ${optics?.csMm} ${optics?.amplitudeContrast}`;
  const [numbers, records] = [new Map<string, number>(), [] as StarRecord[]];
  for (const item of items) {
    if (numbers.has(keyOf(item))) continue;
    const rlnOpticsGroup = numbers.size + 1;
    numbers.set(keyOf(item), rlnOpticsGroup);
    // RELION wants a microscope even for images without a CTF.
    const { kv = 300, csMm = 2.7, amplitudeContrast = 0.1 } = item.optics ?? {};
    const lens = { rlnVoltage: kv, rlnSphericalAberration: csMm, rlnAmplitudeContrast: amplitudeContrast };
    records.push({ rlnOpticsGroup, rlnOpticsGroupName: `optics${rlnOpticsGroup}`, ...lens, ...more });
  }
  return { records, numberOf: (item) => numbers.get(keyOf(item)) ?? 1 };
}

/** `items` is called twice, so that they need not all be held. */
export function writeParticles(path: string, items: () => Iterable<Item>, pixelA: number, boxPx: number): string {
  const groups = opticsGroups(items(), { rlnImagePixelSize: pixelA, rlnImageSize: boxPx, rlnImageDimensionality: 2 });
  function* records(): Iterable<StarRecord> {
    for (const item of items()) {
      const { image, at, rotation } = item;
      const [rlnAngleRot, rlnAngleTilt, rlnAnglePsi] = rotation ? toEuler(rotation) : [];
      const [rlnOriginXAngst, rlnOriginYAngst] = rotation ? originInA(item, pixelA) : [];
      yield {
        rlnImageName: image && `${String(image.index + 1).padStart(6, '0')}@${image.stack}`,
        ...{ rlnMicrographName: item.micrograph, rlnCoordinateX: at?.[0], rlnCoordinateY: at?.[1] },
        ...{ rlnAngleRot, rlnAngleTilt, rlnAnglePsi, rlnOriginXAngst, rlnOriginYAngst, ...ctfLabels(item) },
        ...{ rlnClassNumber: item.class2d, rlnRandomSubset: item.half, rlnOpticsGroup: groups.numberOf(item) },
      };
    }
  }
  return writeStar(path, { optics: groups.records, particles: records() });
}

export function writeMicrographs(
  path: string,
  items: readonly Item[],
  pixelA: number,
  kind: 'micrographs' | 'movies',
): string {
  const groups = opticsGroups(items, { rlnMicrographOriginalPixelSize: pixelA, rlnMicrographPixelSize: pixelA });
  const label = kind === 'movies' ? 'rlnMicrographMovieName' : 'rlnMicrographName';
  const records = items.map((item) => ({
    [label]: item.micrograph,
    ...ctfLabels(item),
    rlnOpticsGroup: groups.numberOf(item),
  }));
  return writeStar(path, { optics: groups.records, [kind]: records });
}
