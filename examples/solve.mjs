// Stands in for your own program: integrates y' = -y from 0 to 1 by the midpoint rule.
import { writeFileSync } from 'node:fs';

function errorAfter(steps) {
  const h = 1 / steps;
  let y = 1;
  for (let step = 0; step < steps; step++) y -= h * (y - (h / 2) * y);
  return Math.abs(y - Math.exp(-1));
}

const steps = Number(process.argv[2]);
const order = Math.log2(errorAfter(steps) / errorAfter(2 * steps));
writeFileSync('metrics.tsv', `error ${errorAfter(steps)}\norder ${order}\n`);
