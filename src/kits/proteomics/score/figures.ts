import type { Figure, Series } from '../../../core/figure.js';
import { quantileOf } from '../../../numerics/quantiles.js';
import type { Design, Quant } from '../formats/quant.js';
import { type Features, gather, membersOf } from './features.js';

const BINS = 80;
const MOST_DOTS = 1500;
const RATIO = 'log2 of A over B';

export function ratioFigures(
  quant: Quant,
  features: Features,
  { ratios }: Design,
  leastObservations: number,
): Figure[] {
  const { log2Ratios, means } = features;
  const species = Object.entries(ratios).map(([label, ratio], index) => ({
    label,
    expected: Math.log2(ratio),
    members: membersOf(quant, features, index, leastObservations).filter((member) => !Number.isNaN(log2Ratios[member])),
  }));
  const all = gather(log2Ratios, ...species.map(({ members }) => members));
  if (all.length === 0) return [];
  const expected = species.map((each) => each.expected);
  const least = Math.min(quantileOf(all, 0.005), ...expected) - 0.5;
  const width = (Math.max(quantileOf(all, 0.995), ...expected) + 0.5 - least) / BINS;

  const histograms = species.map(({ label, members }): Series => {
    const y = new Array<number>(BINS).fill(0);
    for (const member of members) {
      const bin = Math.floor((log2Ratios[member] - least) / width);
      if (bin >= 0 && bin < BINS) y[bin] += 1 / (members.length * width);
    }
    return { label, mark: 'line', x: y.map((_, bin) => least + (bin + 0.5) * width), y };
  });
  const clouds = species.map(({ label, members }): Series => {
    const stride = Math.ceil(members.length / MOST_DOTS);
    const shown = Array.from(members.filter((_, index) => index % stride === 0));
    const x = shown.map((member) => Math.sqrt(means[0][member] * means[1][member]));
    return { label, mark: 'dot', x, y: shown.map((member) => log2Ratios[member]) };
  });
  return [
    {
      title: 'Log ratio by species',
      caption: 'The straight lines are the expected ratios.',
      chart: {
        ...{ x: { label: RATIO }, y: { label: 'density' }, series: histograms },
        rules: species.map(({ label, expected: x }) => ({ label, x })),
      },
    },
    {
      title: 'Ratio against intensity',
      caption: `Up to ${MOST_DOTS} features of each species.`,
      chart: {
        ...{ x: { label: 'intensity', log: true }, y: { label: RATIO }, series: clouds },
        rules: species.map(({ label, expected: y }) => ({ label, y })),
      },
    },
  ];
}

/** Each curve gives a proportion of false discoveries at a claimed rate. */
export function fdpFigure(
  title: string,
  caption: string,
  q: number,
  curves: Record<string, (claimed: number) => number>,
): Figure {
  const x = Array.from({ length: 50 }, (_, step) => ((step + 1) / 50) * Math.min(1, Math.max(0.1, 2 * q)));
  const series = Object.entries({ ...curves, claimed: (claimed: number) => claimed }).map(
    ([label, curve]): Series => ({ label, mark: 'line', x, y: x.map(curve).map((y) => (Number.isNaN(y) ? null : y)) }),
  );
  return {
    title,
    caption,
    chart: {
      ...{ x: { label: 'claimed false-discovery rate' }, y: { label: 'false-discovery proportion' }, series },
      rules: [{ label: 'q', x: q }],
    },
  };
}
