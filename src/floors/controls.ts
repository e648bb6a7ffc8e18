// The negative controls of an experiment, and the trials that carry them out.
import { type Plan, readingFrom, type Stage, type Trial, unjudged } from '../catalogue/plan.js';
import type { Check, Sense } from '../core/gate.js';
import { isCostMetric } from '../core/metric.js';

export interface Control {
  name: string;
  /** Whether it must trip this side of a gate. An experiment's own control may trip either side. */
  aimsAt(gate: Pick<Check, 'metric' | 'sense'>): boolean;
  /** The metrics that the catalogue names for it. */
  trips?: string[];
  /** For a scorer's control, that scorer with the control switched on. */
  scorer?: Stage;
}

export function controlsOf({ controls, stages }: Trial): Control[] {
  const scorers = stages.filter(({ kind, absent, contract }) => kind === 'scorer' && !absent && contract.controls);
  const ofScorers = scorers.flatMap((scorer) =>
    Object.entries(scorer.contract.controls ?? {})
      .filter(([name]) => !controls.some((own) => own.name === name))
      .map(([name, { lowers = [], raises = [] }]): Control => {
        const moved: Record<Sense, readonly string[]> = { min: lowers, max: raises };
        return {
          name: scorers.length > 1 ? `${scorer.name}.${name}` : name,
          aimsAt: ({ metric, sense }) =>
            sense !== undefined && moved[sense].some((own) => scorer.metricPrefix + own === metric),
          scorer: { ...scorer, control: name },
        };
      }),
  );
  const own = controls
    .filter(({ isOff }) => !isOff)
    .map(
      ({ name, trips }): Control => ({
        name,
        trips,
        aimsAt: ({ metric }) => trips?.includes(metric) ?? !isCostMetric(metric, stages),
      }),
    );
  return [...ofScorers, ...own];
}

/**
 * The trial `id` under a control, on the seed of `plain`, which is the same trial without it. A scorer's control only
 * scores again what `plain` made; an experiment's own runs everything.
 */
export function underControl(plan: Plan, id: string, plain: Trial, { name, scorer }: Control): Trial {
  const controlId = plain.id.replace(id, `${id}@${name}`);
  if (!scorer) return { ...plan.variant(id, { seed: plain.seed, control: name }), id: controlId };
  const stages = plain.stages
    .filter((stage) => stage.name === scorer.name)
    .map((stage) => ({ ...stage, control: scorer.control }));
  return {
    ...unjudged(plain),
    id: controlId,
    needs: [plain.id, ...plain.needs],
    stages: readingFrom(plain.id, stages),
  };
}
