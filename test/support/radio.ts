import { readFileSync } from 'node:fs';
import { quantile } from 'simple-statistics';
import { findImage, toRaster } from '../../src/kits/radio/formats/fits-image.js';
import { readFitsTable } from '../../src/kits/radio/formats/fits-table.js';
import { rasterBox, readWindow } from '../../src/kits/radio/formats/raster.js';
import { withScratch } from '../../src/numerics/memory.js';
import { findSources, scoreSources, simulateSky } from '../../src/radio.js';
import { workspace } from './workspace.js';

export function readRows(path) {
  const { columns, rowCount, numbers } = readFitsTable(path);
  const numeric = columns.flatMap(({ name }, index) => (name === 'S_Code' ? [] : [[name, numbers(index)]]));
  return Array.from({ length: rowCount }, (_, row) =>
    Object.fromEntries(numeric.map(([name, values]) => [name, values[row]])),
  );
}

export function readPixels(path, planeIndex = 0) {
  const raster = toRaster(findImage(path), [1, 2], { 3: planeIndex });
  const { width, height } = raster;
  const values = withScratch(() => {
    const { data, stride } = readWindow(raster, rasterBox(raster));
    return Float32Array.from(
      { length: width * height },
      (_, index) => data[Math.floor(index / width) * stride + (index % width)],
    );
  });
  return { width, height, values, at: (x, y) => values[y * width + x] };
}

export async function simulate(sky) {
  const space = workspace();
  const { outputs } = await simulateSky({ out: space.path('sky'), threads: 1, ...sky });
  return { space, image: outputs.image, truth: outputs['truth.sources'] };
}

export async function simulateAndFind(sky, options = {}) {
  const { space, image, truth } = await simulate(sky);
  const { outputs, metrics } = await findSources(image, { out: space.path('found'), threads: 1, ...options });
  const score = await scoreSources(outputs.sources, truth, { image });
  return { image, outputs, metrics, score, truth: readRows(truth), gaussians: readRows(outputs.gaussians) };
}

/** The standard deviation that the 16th and 84th percentiles imply. */
export function width(values) {
  return (quantile(values, 0.8413) - quantile(values, 0.1587)) / 2;
}

/** A copy of a FITS file's bytes with header cards replaced, by keyword. `null` removes one. */
export function withCards(path, changes) {
  const bytes = readFileSync(path);
  for (const [keyword, card] of Object.entries(changes)) {
    bytes.write((card ?? '').padEnd(80), bytes.indexOf(`${keyword.padEnd(8)}=`), 'latin1');
  }
  return bytes;
}
