import type { Executor } from '../../../../core/task.js';
import { type Gaussian, growBox, tileBox } from '../../../../numerics/geometry.js';
import { TableWriter } from '../../formats/fits-table.js';

import { rasterBox } from '../../formats/raster.js';
import type { SourceList } from '../../formats/source-list.js';
import { fullWidths } from '../../model/beam.js';
import { Wcs } from '../../model/wcs.js';
import { photometryBytes } from '../budget.js';
import { channelsAround } from '../cube/collapse.js';
import type { Field } from '../field.js';
import { byTile } from '../model.js';
import { noiseAround } from '../noise/noise-map.js';
import { FORCED_COLUMNS, spectralColumns } from '../products/columns.js';
import { task } from '../rounds.js';
import { beamAt } from '../survey.js';
import { photometryStepPx } from './photometry.js';

/** Fixed, because the neighbours that are fitted together depend on it. */
const BLOCK_BEAMS = 64;
/** Points further apart than this do not affect each other. */
const NEIGHBOUR_BEAMS = 3;
const LONGEST_BLOCK_PX = 512;

/** Writes one row for each position, in their order. One that is blank or outside the image has no flux. */
export async function measureForced(
  path: string,
  { raDeg, decDeg, count }: SourceList,
  { survey, noise, channels, tableCards }: Field,
  model: Iterable<Gaussian>,
  executor: Executor,
): Promise<void> {
  const columns = [...FORCED_COLUMNS, ...spectralColumns(channels.length)];
  const rows = new Float64Array(count * columns.length).fill(Number.NaN);
  const wcs = new Wcs(survey.wcs);
  const points = Array.from(raDeg, (ra, row) => {
    const [x, y] = wcs.toPixel(ra, decDeg[row]);
    rows.set([row, ra, decDeg[row], x, y], row * columns.length);
    return { row, amplitude: 1, x, y, shape: beamAt(survey, x, y) };
  }).filter(({ x, y }) => Number.isFinite(x + y));

  const beamPx = fullWidths(survey.beam).major;
  const [blockPx, marginPx] = [
    Math.min(LONGEST_BLOCK_PX, Math.ceil(BLOCK_BEAMS * Math.max(1, beamPx))),
    Math.ceil(NEIGHBOUR_BEAMS * beamPx),
  ];
  const blocks = tileBox(rasterBox(survey.raster), blockPx, blockPx);
  const [pointsNear, foundNear] = [byTile(points, blocks, 0, marginPx), byTile(model, blocks, 3, marginPx)];
  const jobs = blocks.flatMap((block, index) => {
    const isOwn = ({ x, y }: Gaussian): boolean =>
      x >= block.x0 - 0.5 && x < block.x1 - 0.5 && y >= block.y0 - 0.5 && y < block.y1 - 0.5;
    return pointsNear[index].some(isOwn)
      ? {
          isOwn,
          window: growBox(block, marginPx + Math.ceil(beamPx)),
          points: pointsNear[index],
          found: foundNear[index],
        }
      : [];
  });
  const tasks = jobs.map(({ window, points: near, found }) => {
    const around = {
      noise: noiseAround(noise, growBox(window, photometryStepPx(window))),
      channels: channelsAround(channels, window),
    };
    return task(
      'measurePositions',
      { survey, window, ...around, points: near, found },
      photometryBytes(survey, channels, window),
    );
  });
  let job = 0;
  for await (const values of executor.map(tasks)) {
    const { isOwn, points: near } = jobs[job++];
    for (const [index, point] of near.entries())
      if (isOwn(point)) rows.set(values[index], (point.row + 1) * columns.length - values[index].length);
  }
  const table = new TableWriter(path, columns, { EXTNAME: 'FORCED', ...tableCards });
  table.append(rows);
  table.finish();
}
