import type { Context, Products } from '../../../core/component.js';
import { groupBy } from '../../../core/group.js';
import { measured } from '../../../core/metric.js';
import { meanOf, medianOf } from '../../../numerics/quantiles.js';
import { seededUniform, shuffled } from '../../../numerics/random.js';
import { apply, arcCosineDeg, dot, type Matrix3, type Vector } from '../../../numerics/rotations.js';
import { mostOf } from './by-micrograph.js';
import type { ClassParameters } from './declarations.js';
import { writeSpoiled } from './pairing.js';
import { asFound, readPairs } from './poses.js';
import { trueOperators } from './true-symmetry.js';

const MOST_CENTRES_TRIED = 50;

/** The angle from each view to the one that is nearest to all on average. */
function spreadsDeg(views: readonly Vector[], operators: readonly Matrix3[]): Float64Array {
  const centres = views.filter((_, member) => member % Math.ceil(views.length / MOST_CENTRES_TRIED) === 0);
  return centres
    .map((centre) => {
      const equivalents = operators.map((operator) => apply(operator, centre));
      return Float64Array.from(views, (view) =>
        arcCosineDeg(equivalents.reduce((most, each) => Math.max(most, dot(each, view)), -1)),
      );
    })
    .reduce((best, each) => (meanOf(each) < meanOf(best) ? each : best));
}

export async function run(parameters: ClassParameters, context: Context): Promise<Products> {
  const [truth, pairs] = await readPairs('classes', 'class2d', parameters, context);
  const operators = await trueOperators(parameters.symmetry, context);
  const classes = [...groupBy(pairs, ({ found }) => found.class2d ?? 0)].filter(
    ([, { length }]) => length >= parameters.least_members,
  );
  const spreads = classes.map(([, members]) =>
    spreadsDeg(
      members.map((pair) => pair.truth.rotation?.slice(6) ?? []),
      operators,
    ),
  );
  const [all, medians] = [Float64Array.from(spreads.flatMap((each) => [...each])), spreads.map(medianOf)];
  const none = `no class has ${parameters.least_members} true particles`;
  const series = [{ label: 'classes', mark: 'dot' as const, x: classes.map(([number]) => number), y: medians }];
  return {
    metrics: {
      classes: classes.length,
      class_spread_median_deg: measured(medianOf(all), none),
      class_spread_max_deg: measured(mostOf(medians), none),
      classified_share: measured(all.length / truth.length),
    },
    totals: { classified_share: truth.length },
    figures: [
      { title: 'The spread of each class', chart: { x: { label: 'class' }, y: { label: 'median angle (°)' }, series } },
    ],
  };
}

export async function spoil(control: string, parameters: ClassParameters, context: Context): Promise<string> {
  const items = asFound((await readPairs('classes', 'class2d', parameters, context))[1]);
  const dealt = shuffled(items, seededUniform(context.seed, 'control'));
  return writeSpoiled(
    control === 'shuffle-classes'
      ? items.map((item, row) => ({ ...item, class2d: dealt[row].class2d }))
      : items.filter((_, row) => row % 2),
    context,
  );
}
