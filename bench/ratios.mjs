// Usage: ratios.mjs METRICS_TSV NAME=NUMERATOR/DENOMINATOR...
import { readFileSync, writeFileSync } from 'node:fs';

const [path, ...ratios] = process.argv.slice(2);
const values = Object.fromEntries(
  readFileSync(path, 'utf8')
    .split('\n')
    .map((line) => line.split('\t')),
);
const rows = ratios
  .map((ratio) => ratio.split(/[=/]/))
  .map(([name, over, under]) => `${name}\t${values[over] / values[under]}\n`);
writeFileSync('metrics.tsv', rows.join(''));
