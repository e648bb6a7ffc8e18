import type { Bound } from '../core/gate.js';
import { COST_NAMES } from '../core/metric.js';
import { suggest } from '../core/suggest.js';
import { BENCH_METRICS } from '../records/comparison.js';
import { isRecord, type Located } from './located.js';
import type { Scope } from './placeholders.js';
import { SETUP_STAGE, type Trial } from './plan.js';
import { settings } from './settings.js';
import { declaredMetrics, type Pipeline } from './stages.js';

export function fileAndLine(where: Located): string {
  const { file, line } = where.place();
  return `${file}:${line}`;
}

/** The gates and the known failure of one cell. `layers` is the experiment, then each override that applies. */
export function planGates(
  layers: readonly Located[],
  pipeline: Pipeline,
  scope: Scope,
): Pick<Trial, 'bounds' | 'expectation'> {
  const { problems } = scope;
  const { stages } = pipeline;
  const costOwners = stages.flatMap(({ name, kind }) => (kind === 'workflow' ? [name, kind] : [name]));
  const benched = layers[0].at('bench').value !== undefined;
  const known = [
    ...(benched ? BENCH_METRICS.map((name) => `bench.${name}`) : []),
    ...stages.map(({ name }) => `${name}.allocated_mib`),
    ...stages.flatMap(declaredMetrics),
    ...costOwners.flatMap((owner) => COST_NAMES.map((cost) => `${owner}.${cost}`)),
  ];
  const mayAppear = (metric: string): boolean =>
    !pipeline.certain ||
    stages.some(({ name }) => metric.startsWith(`${name}.span.`)) ||
    stages.some(({ contract, metricPrefix }) => contract.metrics === 'open' && metric.startsWith(metricPrefix));

  const gates = new Map<string, Bound[]>();
  for (const gate of layers.flatMap((layer) => problems.entries(layer.at('gates')))) {
    const metric = gate.key;
    if (!known.includes(metric) && !mayAppear(metric))
      problems.add(gate, `no stage makes the metric "${metric}"${suggest(metric, known)}`);
    // An override that moves one bound leaves the other in force.
    const bounds = toBounds(gate, scope);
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
  return { bounds: [...gates.values()].flat(), expectation };
}

function toBounds(gate: Located, scope: Scope): Bound[] {
  if (!isRecord(scope.follow(gate).value)) {
    return (
      scope.problems.add(gate, `write this gate as ${gate.key}: {min: NUMBER, because: REASON}, or with "max"`) ?? []
    );
  }
  const parsed = scope.parse(gate, settings.gate);
  return (['min', 'max'] as const).flatMap((sense) => {
    const floor = parsed?.[sense];
    return parsed && floor !== undefined
      ? { metric: gate.key, sense, floor, because: parsed.because, declaredAt: fileAndLine(gate) }
      : [];
  });
}
