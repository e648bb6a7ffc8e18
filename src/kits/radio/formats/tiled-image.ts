// An image that fpack has cut into tiles and compressed into the rows of a table: section 10 of the FITS standard.
import { ftruncateSync, statfsSync } from 'node:fs';
import { dirname } from 'node:path';
import { product } from 'simple-statistics';
import { type Executor, runRound, tasksOf } from '../../../core/task.js';
import { withFile } from '../../../io/binary.js';
import { DITHER_COUNT } from '../../../numerics/bytes.js';
import { axisLengths } from './fits-file.js';
import type { Header } from './fits-header.js';
import { FLOATS, type ImageHdu } from './fits-image.js';
import { type BinaryTable, openTable } from './fits-table.js';
import type { Method, Tile, TileJob, unpackTiles } from './tiles.js';

const task = tasksOf<{ unpackTiles: typeof unpackTiles }>('radio');

const TASK_PIXELS = 1 << 20;
/** A tile is decoded whole. This allows one tile for all of an image of 11,000 by 11,000. */
const MOST_TILE_PIXELS = 1 << 27;
const METHODS: Record<string, Method> = {
  RICE_1: 'rice',
  RICE_ONE: 'rice',
  GZIP_1: 'gzip',
  GZIP_2: 'shuffled gzip',
  NOCOMPRESS: 'none',
};

/** Writes the image's values as floats, without a header, to `target`. */
export async function unpackTiledImage(image: ImageHdu, target: string, executor: Executor): Promise<ImageHdu> {
  const { header } = image;
  const axes = axisLengths(header, 'ZNAXIS');
  const tileAxes = axes.map((length, axis) => Math.min(length, header.count(`ZTILE${axis + 1}`, axis ? 1 : length)));

  const [tileCount, tilePixels] = [
    product(axes.map((length, axis) => Math.ceil(length / tileAxes[axis]))),
    product(tileAxes),
  ];
  const table = openTable(image);
  if (axes.length < 2 || tileCount !== table.rowCount)
    throw header.refuse(`its header describes ${tileCount} tiles, but it holds ${table.rowCount}; the file is damaged`);
  if (tilePixels > MOST_TILE_PIXELS)
    throw header.refuse(`its tiles hold over ${MOST_TILE_PIXELS} pixels each; unpack it with funpack first`);
  const { bavail, bsize } = statfsSync(dirname(target));
  if (4 * product(axes) > bavail * bsize)
    throw header.refuse(`it unpacks to ${4 * product(axes)} bytes, more than is free beside the products`);

  const tiles = listTiles(image, table);
  const quantising = header.text('ZQUANTIZ') ?? '';
  const job: Omit<TileJob, 'tiles'> = {
    name: header.path,
    source: image.path,
    target,
    axes,
    tileAxes,
    riceBlock: setting(header, 'BLOCKSIZE') ?? 32,
    riceWidth: setting(header, 'BYTEPIX') ?? 4,
    dithering: quantising.startsWith('SUBTRACTIVE_DITHER')
      ? { seed: (header.count('ZDITHER0', 1) + DITHER_COUNT - 1) % DITHER_COUNT, keepsZeros: quantising.endsWith('2') }
      : undefined,
  };
  if (![1, 2, 4].includes(job.riceWidth) && tiles.some(({ method }) => method === 'rice'))
    throw header.refuse(`its Rice values are ${job.riceWidth} bytes wide; unpack it with funpack first`);
  withFile(target, 'wx', (descriptor) => ftruncateSync(descriptor, 4 * product(axes)));
  const perTask = Math.ceil(TASK_PIXELS / tilePixels);
  const tasks = Array.from({ length: Math.ceil(tileCount / perTask) }, (_, index) =>
    // At worst a tile of doubles as stored, unshuffled and twice as floats.
    task(
      'unpackTiles',
      { ...job, tiles: tiles.slice(index * perTask, (index + 1) * perTask) },
      32 * tilePixels + (1 << 16),
    ),
  );
  await runRound(executor, tasks);
  return { ...image, axes, path: target, dataOffset: 0, encoding: FLOATS };
}

function setting(header: Header, name: string): number | undefined {
  const keyword = header.keywords().find((key) => /^ZNAME\d+$/.test(key) && header.text(key)?.toUpperCase() === name);
  return keyword ? header.count(keyword.replace('NAME', 'VAL')) : undefined;
}

function listTiles({ header, encoding }: ImageHdu, table: BinaryTable): Tile[] {
  const type = header.text('ZCMPTYPE') ?? '';
  const method = METHODS[type];
  if (!method) throw header.refuse(`its tiles are compressed with ${type}; unpack it with funpack first`);
  const column = (name: string): number => table.columns.findIndex((each) => each.name === name);
  const perTile = (name: string): ((row: number) => number | undefined) => {
    const values = column(name) >= 0 ? table.numbers(column(name)) : undefined;
    return (row) => values?.[row] ?? header.number(name);
  };
  const [scaleOf, zeroOf, blankOf] = ['ZSCALE', 'ZZERO', 'ZBLANK'].map(perTile);
  // A tile that cannot be quantised, such as a constant one, is stored exactly in one of the later columns.
  const stores = Object.entries<Method>({
    COMPRESSED_DATA: method,
    GZIP_COMPRESSED_DATA: 'gzip',
    UNCOMPRESSED_DATA: 'none',
  })
    .filter(([name]) => column(name) >= 0)
    .map(([name, how]) => ({ method: how, isExact: name !== 'COMPRESSED_DATA', spans: table.spans(column(name)) }));

  return Array.from({ length: table.rowCount }, (_, index) => {
    const store = stores.find(({ spans }) => spans[index].byteCount > 0);
    if (!store) throw header.refuse(`tile ${index + 1} holds no data; the file is damaged`);
    const scale = store.isExact || header.text('ZQUANTIZ') === 'NONE' ? undefined : scaleOf(index);
    const isQuantised = encoding.bits < 0 && scale !== undefined;
    const blank = blankOf(index) ?? encoding.blank;
    return {
      index,
      ...store.spans[index],
      method: store.method,
      isQuantised,
      encoding: isQuantised
        ? {
            bits: 32,
            scale: scale * encoding.scale,
            zero: (zeroOf(index) ?? 0) * encoding.scale + encoding.zero,
            blank,
          }
        : { ...encoding, blank: encoding.bits > 0 ? blank : undefined },
    };
  });
}
