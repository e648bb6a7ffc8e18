import { writeFileSync } from 'node:fs';
import type { Figure } from '../../../core/figure.js';
import type { Metrics } from '../../../core/metric.js';
import type { Grid } from '../../../numerics/grids.js';
import { writeTiles } from '../formats/picture.js';
import { resolutionA } from '../model/fsc.js';

const THRESHOLDS = { resolution_fsc50_a: 0.5, resolution_fsc143_a: 0.143 };

export function resolutions(fsc: readonly number[], boxA: number): Metrics {
  return Object.fromEntries(
    Object.entries(THRESHOLDS).map(([name, threshold]) => [name, resolutionA(fsc, threshold, boxA)]),
  );
}

export function writeCurve(path: string, fsc: readonly number[], boxA: number): string {
  const rows = fsc.map((value, shell) => `${shell}\t${(shell / boxA).toPrecision(6)}\t${value.toFixed(6)}\n`);
  writeFileSync(path, `shell\tfrequency_per_a\tfsc\n${rows.join('')}`);
  return path;
}

export function fscFigure(fsc: number[], boxA: number, diameterA?: number): Figure {
  return {
    title: 'Fourier shell correlation',
    caption: diameterA ? `Within a soft sphere of ${diameterA} Å.` : 'Without a mask.',
    chart: {
      x: { label: 'frequency (1/Å)' },
      y: { label: 'FSC' },
      series: [{ label: 'FSC', mark: 'line', x: fsc.map((_, shell) => shell / boxA), y: fsc }],
      rules: Object.values(THRESHOLDS).map((y) => ({ label: String(y), y })),
    },
  };
}

export function sectionsFigure(path: string, maps: readonly Grid[]): Figure {
  const [side] = maps[0].size;
  const steps = [1, side, side * side];
  const sections = maps.map(({ data }) =>
    [
      [0, 1, 2],
      [0, 2, 1],
      [1, 2, 0],
    ].map(([across, up, fixed]) =>
      Float32Array.from(
        { length: side * side },
        (_, at) => data[(at % side) * steps[across] + Math.floor(at / side) * steps[up] + (side >> 1) * steps[fixed]],
      ),
    ),
  );
  return {
    title: 'Central sections',
    caption: 'The truth above, and the docked map below: xy, xz and yz.',
    image: writeTiles(path, sections, side),
  };
}
