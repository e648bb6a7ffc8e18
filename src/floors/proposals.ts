// Which floors to propose for an experiment, and what its seeds say of each.
import { max, median, min } from 'simple-statistics';
import type { Trial } from '../catalogue/plan.js';
import { formatValue, holds, type Sense, seedsNeeded } from '../core/gate.js';
import { isCostMetric } from '../core/metric.js';
import { suggest } from '../core/suggest.js';
import { binomialCdf } from '../numerics/distributions.js';
import type { Proposal } from '../records/floors.js';
import type { ExperimentResult } from '../records/results.js';
import type { Control } from './controls.js';
import { proposeFloor } from './rule.js';

export type Target = Pick<Proposal, 'metric' | 'sense' | 'over' | 'current'>;

export interface Samples {
  trial: Trial;
  seeds: ExperimentResult[];
  controls: { control: Control; results: ExperimentResult[] }[];
}

const SENSES = ['min', 'max'] as const;

/** Time and memory follow the machine and not the seed, and a known failure must not become the new normal. */
export function isLeftAlone(metric: string, { stages, expectation }: Trial): boolean {
  return isCostMetric(metric, stages) || Boolean(expectation?.fail?.includes(metric));
}

export function gatedTargets(trial: Trial): Target[] {
  return trial.bounds
    .filter(({ metric }) => !isLeftAlone(metric, trial))
    .map(({ metric, sense, over, floor }) => ({ metric, sense, over, current: floor }));
}

function numbers(results: readonly ExperimentResult[], metric: string): number[] {
  return results.map(({ metrics }) => metrics[metric]).filter((value) => typeof value === 'number');
}

/** The side on which a control's readings lie. */
function sideOf(results: readonly ExperimentResult[], { seeds }: Samples, metric: string): Sense | undefined {
  const [spoiled, plain] = [results, seeds].map((each) => numbers(each, metric));
  if (spoiled.length === 0 || plain.length === 0) return undefined;
  return median(spoiled) > median(plain) ? 'max' : 'min';
}

/** The asked metrics, or else the gated ones, or else all for which one way is worse. */
export function chooseTargets(samples: Samples, asked: readonly string[]): Target[] {
  const { trial, seeds, controls } = samples;
  const gated = gatedTargets(trial);
  if (asked.length === 0 && gated.length > 0) return gated;
  const traitOf = (metric: string) => seeds.find(({ traits }) => traits?.[metric])?.traits?.[metric] ?? {};
  const references = trial.stages.filter(({ kind }) => kind === 'reference');
  const isOfInterest = (metric: string): boolean =>
    !isLeftAlone(metric, trial) &&
    traitOf(metric).better !== 'neither' &&
    !references.some(({ metricPrefix }) => metric.startsWith(metricPrefix));
  return (asked.length > 0 ? asked : Object.keys(seeds[0].metrics).filter(isOfInterest)).flatMap((metric) => {
    if (gated.some((target) => target.metric === metric)) return gated.filter((target) => target.metric === metric);
    const { better } = traitOf(metric);
    const spoiledSides = controls.flatMap(
      ({ control, results }) => (control.aimsAt({ metric }) && sideOf(results, samples, metric)) || [],
    );
    const senses =
      better === 'higher'
        ? ['min']
        : better === 'lower'
          ? ['max']
          : !better && spoiledSides.length > 0
            ? spoiledSides
            : SENSES;
    return SENSES.filter((sense) => senses.includes(sense)).map((sense) => ({
      metric,
      sense,
      over: trial.repeats && 'worst',
    }));
  });
}

/** The share of seeds that the gate lets fail. */
function spareShare({ over = 'worst' }: Target, { repeats }: Trial): number {
  return repeats ? 1 - seedsNeeded(over, repeats.length) / repeats.length : 0;
}

export function propose(target: Target, targets: readonly Target[], samples: Samples): Proposal {
  const { metric, sense, over = 'worst' } = target;
  const { trial, seeds, controls } = samples;
  const measured = seeds.flatMap(({ seed, metrics, traits }) =>
    typeof metrics[metric] === 'number'
      ? { seed, value: metrics[metric], outOf: traits?.[metric]?.out_of as number | undefined }
      : [],
  );
  // A gate that lets some seeds fail is set as if half as many had: the other half is its margin.
  const keptCount = Math.ceil(seeds.length * (1 - spareShare(target, trial) / 2) - 1e-9);
  if (measured.length < keptCount) {
    const { seed, metrics } = seeds.find((result) => typeof result.metrics[metric] !== 'number') as ExperimentResult;
    const value = metrics[metric];
    return {
      ...target,
      because: `on seed ${seed} it ${typeof value === 'object' ? `is unavailable (${value.unavailable})` : `was not reported${suggest(metric, Object.keys(metrics))}`}`,
    };
  }
  const isTwoSided = targets.some((other) => other.metric === metric && other.sense !== sense);
  const aimed = controls.filter(({ control }) =>
    SENSES.some(
      (side) =>
        control.aimsAt({ metric, sense: side }) &&
        targets.some((other) => other.metric === metric && other.sense === side),
    ),
  );
  const onThisSide = aimed.filter(({ control, results }) =>
    control.scorer ? control.aimsAt(target) : !isTwoSided || sideOf(results, samples, metric) === sense,
  );
  const { obstacle, falseAlarms, ...ruling } = proposeFloor({
    sense,
    readings: measured,
    excused: measured.length - keptCount,
    controls: onThisSide.flatMap(({ control: { name }, results }) =>
      numbers(results, metric).map((value) => ({ name, value })),
    ),
    trait: seeds[0].traits?.[metric] ?? {},
    isTwoSided,
  });
  if (ruling.floor === undefined || !falseAlarms) return { ...target, ...ruling, because: obstacle ?? '' };

  const ofOneSeed = Math.max(falseAlarms.rate, countMisses(metric, sense, ruling.floor, seeds) / seeds.length);
  const seedCount = trial.repeats?.length ?? 1;
  const rate = binomialCdf(seedsNeeded(over, seedCount) - 1, seedCount, 1 - ofOneSeed);
  return {
    ...target,
    ...ruling,
    because: describeEvidence(metric, seeds, ruling.spread ?? 0, aimed),
    falseAlarms: { ...falseAlarms, rate },
  };
}

/** The same for both sides of a gate, which share their reason. */
function describeEvidence(
  metric: string,
  seeds: readonly ExperimentResult[],
  spread: number,
  aimed: Samples['controls'],
): string {
  const range = (values: number[]): string => {
    const [least, most] = [min(values), max(values)];
    return least === most ? formatValue(least) : `${formatValue(least, most)} to ${formatValue(most, least)}`;
  };
  const values = numbers(seeds, metric);
  const controls = aimed.map(({ control, results }) => {
    const spoiled = numbers(results, metric);
    return `${control.name} gives ${spoiled.length > 0 ? formatValue(median(spoiled)) : 'no value'}`;
  });
  const scatter =
    new Set(values).size > 1 ? `, median ${formatValue(median(values))}, spread ${formatValue(spread)}` : '';
  return [`${seeds.length} seeds give ${range(values)}${scatter}`, ...controls].join('; ');
}

function countMisses(metric: string, sense: Sense, floor: number, seeds: readonly ExperimentResult[]): number {
  return seeds.filter(({ metrics }) => !holds(metrics[metric], sense, floor)).length;
}

/** Tries a floor on seeds that had no part in setting it. */
export function confirm(proposal: Proposal, trial: Trial, heldOut: readonly ExperimentResult[]): Proposal {
  const { metric, sense, floor } = proposal;
  if (floor === undefined) return proposal;
  const misses = countMisses(metric, sense, floor, heldOut);
  return {
    ...proposal,
    heldOut: {
      seeds: heldOut.length,
      misses,
      confirmed: misses <= spareShare(proposal, trial) * heldOut.length + 1e-9,
    },
  };
}
