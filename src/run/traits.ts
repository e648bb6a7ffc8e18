import type { Trial } from '../catalogue/plan.js';
import type { Check } from '../core/gate.js';
import { groupBy } from '../core/group.js';
import { isCostMetric, type Metrics, type Trait } from '../core/metric.js';

/**
 * How to read each metric: as the catalogue says, or else its component, or else as its gate implies. Time and memory
 * differ from run to run, so they have a trait only if the catalogue gives them one.
 */
export function describeTraits(
  { stages, traits: declared, sweep }: Trial,
  metrics: Metrics,
  gates: readonly Check[],
  totals: ReadonlyMap<string, number> = new Map(),
): Record<string, Trait> {
  const specs = new Map(
    stages.flatMap(({ contract: { metrics: own = {} }, metricPrefix }) =>
      Object.entries(own === 'open' ? {} : own).map(([name, spec]) => {
        const out_of = typeof spec.out_of === 'string' ? metricPrefix + spec.out_of : spec.out_of;
        return [metricPrefix + name, { ...spec, out_of }];
      }),
    ),
  );
  const gatesOn = groupBy(gates, ({ metric }) => metric);
  const entries = Object.keys(metrics).flatMap((name): [string, Trait][] => {
    const own = Object.hasOwn(declared, name) ? declared[name] : undefined;
    if (sweep || isCostMetric(name, stages)) return own ? [[name, { better: 'lower', ...own }]] : [];
    const spec = specs.get(name);
    const senses = new Set(gatesOn.get(name)?.flatMap(({ sense }) => sense ?? []));
    const implied = senses.size === 1 ? (senses.has('min') ? 'higher' : 'lower') : undefined;
    const better = own?.better ?? (spec?.better === 'neither' ? (implied ?? 'neither') : (spec?.better ?? implied));
    const outOf = own?.out_of ?? spec?.out_of ?? totals.get(name);
    const total = typeof outOf === 'string' ? metrics[outOf] : outOf;
    const trait = {
      better,
      tolerance: own?.tolerance ?? spec?.tolerance,
      out_of: typeof total === 'number' ? total : undefined,
    };
    return Object.values(trait).some((value) => value !== undefined) ? [[name, trait]] : [];
  });
  return Object.fromEntries(entries);
}
