import { readFileSync } from 'node:fs';
import { quantile } from 'simple-statistics';
import { encodeHeader, paddedLength } from '../../src/kits/radio/formats/fits-header.js';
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

/** The bytes of a floating-point image with the header of a simulated one, but for `cards`. */
export function imageLike(path, values, cards = {}) {
  const { header } = findImage(path);
  const { width, height } = toRaster(findImage(path));
  const planes = values.length / (width * height);
  const shape = { SIMPLE: true, BITPIX: -32, NAXIS: planes > 1 ? 3 : 2, NAXIS1: width, NAXIS2: height };
  const kept = header
    .keywords()
    .filter((keyword) => !(keyword in shape))
    .map((keyword) => [
      keyword,
      Number.isNaN(Number(header.text(keyword))) ? header.text(keyword) : header.number(keyword),
    ]);
  const data = Buffer.alloc(paddedLength(4 * values.length));
  data.set(Buffer.from(Float32Array.from(values).buffer).swap32());
  return Buffer.concat([
    encodeHeader({ ...shape, NAXIS3: planes > 1 ? planes : undefined, ...Object.fromEntries(kept), ...cards }),
    data,
  ]);
}

export function nearest(rows, { Xposn, Yposn }) {
  const distance = (row) => Math.hypot(row.Xposn - Xposn, row.Yposn - Yposn);
  return rows.reduce((a, b) => (distance(b) < distance(a) ? b : a));
}

export function series(count, item) {
  return Array.from({ length: count }, (_, index) => item(index));
}

export function totalFlux(rows) {
  return rows.reduce((sum, { Total_flux }) => sum + Total_flux, 0);
}

export function readDiagnostics({ diagnostics }) {
  return JSON.parse(readFileSync(diagnostics, 'utf8'));
}
