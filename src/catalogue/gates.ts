import type { Bound } from '../core/gate.js';
import { COST_NAMES, type Trait } from '../core/metric.js';
import { suggest } from '../core/suggest.js';
import { BENCH_METRICS } from '../records/comparison.js';
import { isRecord, type Located } from './located.js';
import type { Scope } from './placeholders.js';
import { SETUP_STAGE, type Trial } from './plan.js';
import { settings } from './settings.js';
import { declaredMetrics, declares, type Pipeline } from './stages.js';

export function fileAndLine(where: Located): string {
  const { file, line } = where.place();
  return `${file}:${line}`;
}

/** What one cell says of its metrics. `layers` is the experiment, then each override that applies. */
export function planGates(
  layers: readonly Located[],
  pipeline: Pipeline,
  scope: Scope,
  seedCount?: number,
): Pick<Trial, 'bounds' | 'expectation' | 'traits'> {
  const { problems } = scope;
  const { stages } = pipeline;
  const costOwners = stages.flatMap(({ name, kind }) => (kind === 'workflow' ? [name, kind] : [name]));
  const benched = layers[0].at('bench').value !== undefined;
  const known = (): string[] => [
    ...(benched ? BENCH_METRICS.map((name) => `bench.${name}`) : []),
    ...stages.map(({ name }) => `${name}.allocated_mib`),
    ...stages.flatMap(declaredMetrics),
    ...costOwners.flatMap((owner) => COST_NAMES.map((cost) => `${owner}.${cost}`)),
  ];
  const mayAppear = (metric: string): boolean =>
    !pipeline.certain ||
    stages.some(({ name }) => metric.startsWith(`${name}.span.`)) ||
    stages.some(({ contract, metricPrefix }) => contract.metrics === 'open' && metric.startsWith(metricPrefix));

  const requireKnown = (metric: string, where: Located): void => {
    if (!mayAppear(metric) && !stages.some((stage) => declares(stage, metric)) && !known().includes(metric))
      problems.add(where, `no stage makes the metric "${metric}"${suggest(metric, known())}`);
  };

  const traits = new Map<string, Trait>();
  for (const entry of layers.flatMap((layer) => problems.entries(layer.at('metrics')))) {
    const trait = scope.parse(entry, settings.trait);
    requireKnown(entry.key, entry);
    if (typeof trait?.out_of === 'string') requireKnown(trait.out_of, entry.at('out_of'));
    traits.set(entry.key, { ...traits.get(entry.key), ...trait });
  }

  const gates = new Map<string, Bound[]>();
  for (const gate of layers.flatMap((layer) => problems.entries(layer.at('gates')))) {
    const metric = gate.key;
    requireKnown(metric, gate);
    // An override that moves one bound leaves the other in force.
    const written = Array.isArray(gate.value) && gate.value.length > 0 ? gate.children() : [gate];
    const bounds = written.flatMap((each) => toBounds(metric, each, scope, seedCount));
    const kept = gates.get(metric)?.filter(({ sense }) => !bounds.some((bound) => bound.sense === sense)) ?? [];
    gates.set(metric, [...kept, ...bounds]);
  }

  const expect = layers.map((layer) => layer.at('expect')).findLast(({ value }) => value !== undefined);
  const expectation = expect && scope.parse(expect, settings.expect);
  for (const metric of expectation?.fail ?? []) {
    // A program may bring the floor itself.
    if (gates.has(metric) || mayAppear(metric) || (benched && metric === 'bench.ratio')) continue;
    problems.add(expect?.at('fail'), `"${metric}" has no gate that could fail${suggest(metric, gates.keys())}`);
  }
  const names = [SETUP_STAGE, ...stages.map(({ name }) => name)];
  if (expectation?.stage && pipeline.certain && !names.includes(expectation.stage)) {
    problems.add(expect?.at('stage'), `there is no stage "${expectation.stage}"${suggest(expectation.stage, names)}`);
  }
  return { bounds: [...gates.values()].flat(), expectation, traits: Object.fromEntries(traits) };
}

function toBounds(metric: string, gate: Located, scope: Scope, seedCount?: number): Bound[] {
  const { problems } = scope;
  if (!isRecord(scope.follow(gate).value))
    return problems.add(gate, `write this gate as ${metric}: {min: NUMBER, because: REASON}, or with "max"`) ?? [];
  const parsed = scope.parse(gate, settings.gate);
  if (!parsed) return [];
  const { successes, because } = parsed;
  const quorum = successes ?? parsed.over;
  if (quorum && !seedCount) problems.add(gate, `"${successes ? 'successes' : 'over'}" needs "seeds" in the experiment`);
  if (successes && seedCount && successes > seedCount)
    problems.add(gate.at('successes'), `there are only ${seedCount} seeds, so this could never pass`);
  // Each bound is judged on its own, so different seeds could meet the two.
  if (successes && parsed.min !== undefined && parsed.max !== undefined)
    problems.add(gate, 'a gate with "successes" takes either "min" or "max"');
  const over = seedCount ? (quorum ?? 'worst') : undefined;
  return (['min', 'max'] as const).flatMap((sense) => {
    const floor = parsed[sense];
    return floor === undefined ? [] : { metric, sense, floor, over, because, declaredAt: fileAndLine(gate) };
  });
}
