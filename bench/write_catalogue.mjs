import { mkdirSync, writeFileSync } from 'node:fs';

const experiment = (_, number) => `  - id: field-${number}
    labels: [fast]
    dataset: { use: radio/sky, size: 512, sources: ${number} }
    workflow: radio/find
    scorers: [radio/truth]
    gates:
      reliability: { min: 0.99, because: noise seldom passes }
      completeness_snr10: { min: 0.99, because: far above the threshold }
`;

mkdirSync('experiments');
writeFileSync(
  'experiments/long.yaml',
  `experiments:\n${Array.from({ length: Number(process.argv[2]) }, experiment).join('')}`,
);
