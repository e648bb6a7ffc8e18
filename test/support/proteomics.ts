import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';

export const dataFile = (name) => join(process.env.TRUTHGATE_DATA ?? '', 'proteomics', name);
export const readData = (name) => readFileSync(dataFile(name), 'utf8');

export const RUNS = ['A', 'B'].flatMap((side) =>
  [1, 2, 3].map((n) => `LFQ_Orbitrap_DDA_Condition_${side}_Sample_Alpha_0${n}`),
);

export const tsv = (rows) => rows.map((row) => `${row.join('\t')}\n`).join('');

/** Compares metrics named `kN.NAME` with ProteoBench's results by level, to 1e-9. */
export function expectProteoBench(metrics, results, label = '') {
  for (const [level, expected] of Object.entries(results)) {
    const prefix = `k${level}.`;
    const ours = Object.keys(metrics).filter((name) => name.startsWith(prefix) && !name.includes('decoy'));
    expect(ours.length).toBeGreaterThan(25);
    for (const name of new Set([...ours.map((each) => each.slice(prefix.length)), ...Object.keys(expected)])) {
      // ProteoBench writes 0 for some metrics over nothing.
      const value = expected.nr_feature === 0 && !name.startsWith('nr_') ? null : (expected[name] ?? null);
      expect(metrics[prefix + name], `${label} ${prefix}${name}`).toEqual(
        value === null ? { unavailable: expect.any(String) } : expect.closeTo(value, 9),
      );
    }
  }
}
