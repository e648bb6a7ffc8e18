// 50 entries with 10 noisy metrics each, a fifth of which step about once a year.
import { appendFileSync, mkdirSync } from 'node:fs';

mkdirSync('archive');
const write = (text) => appendFileSync('archive/history.tsv', text);
write('night\tcommit\ttier\tentry\tmetric\tvalue\tmin\tmax\tstatus\n');
for (let night = 0; night < 365.25 * Number(process.argv[2]); night++) {
  const commit = (0x100000000000 + night * 0x9e3779b).toString(16);
  const name = `${new Date(Date.UTC(2020, 0, 1 + night)).toISOString().slice(0, 10)}_${commit.slice(0, 10)}`;
  const noise = (salt) => (Math.sin(night * 12.9898 + salt * 78.233) * 43758.5453) % 1;
  const rows = [];
  for (let entry = 0; entry < 50; entry++) {
    rows.push(['workflow', `experiment-${entry}`, '(seconds)', (100 + noise(entry)).toFixed(3), 'NA', 'NA', 'passed']);
    for (let metric = 0; metric < 10; metric++) {
      const level = metric < 2 ? Math.floor((night + 7 * entry) / 365) % 2 : 0;
      rows.push([
        'workflow',
        `experiment-${entry}`,
        `completeness_${metric}`,
        0.9 + 0.05 * level + 0.01 * noise(10 * entry + metric),
        0.8,
        'NA',
        'passed',
      ]);
    }
  }
  rows.push(['(night)', '(night)', '(seconds)', 5000, 'NA', 'NA', 'passed']);
  write(rows.map((row) => `${[name, commit, ...row].join('\t')}\n`).join(''));
}
