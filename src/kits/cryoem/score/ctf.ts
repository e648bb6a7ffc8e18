import { join } from 'node:path';
import type { Paths } from '../../../core/artifact.js';
import type { Context, Products } from '../../../core/component.js';
import { groupBy } from '../../../core/group.js';
import { meanOf, medianOf } from '../../../numerics/quantiles.js';
import { arcCosineDeg, DEGREE } from '../../../numerics/rotations.js';
import { readItems, requirePart } from '../formats/items.js';
import { writeMicrographs } from '../formats/relion.js';
import { type Defocus, defocusParts } from '../model/ctf.js';
import { mostOf, pairByName, present, unlessMissing } from './by-micrograph.js';
import type { MissingParameters } from './declarations.js';

/** A table of particles gives each micrograph their mean. */
async function readFits(paths: Paths): Promise<[string, number[]][]> {
  const items = requirePart(await readItems(paths), 'defocus', 'defocus');
  return Array.from(
    groupBy(items, ({ micrograph, source }) => micrograph ?? source),
    ([name, group]) => {
      const parts = group.map(({ defocus }) => [...defocusParts(defocus), defocus.phaseDeg]);
      return [name, [0, 1, 2, 3].map((part) => meanOf(parts.map((each) => each[part])))];
    },
  );
}

export async function run({ allow_missing }: MissingParameters, { inputs, truth }: Context): Promise<Products> {
  const pairs = pairByName(await readFits(truth.ctf), await readFits(inputs.ctf));
  const scored = present(pairs);
  const errors = scored.map(({ truth, found }) => Math.abs(found[0] - truth[0]));
  const metrics = unlessMissing('ctf', pairs, allow_missing, {
    defocus_error_median_a: medianOf(Float64Array.from(errors)),
    defocus_error_max_a: mostOf(errors),
    phase_error_max_deg: mostOf(
      scored.map(({ truth, found }) => arcCosineDeg(Math.cos((found[3] - truth[3]) * DEGREE))),
    ),
    astigmatism_error_max_a: mostOf(
      scored.map(({ truth, found }) => 2 * Math.hypot(found[1] - truth[1], found[2] - truth[2])),
    ),
  });
  const [x, y] = [scored.map((pair) => pair.truth[0]), scored.map((pair) => pair.found[0] - pair.truth[0])];
  const chart = { x: { label: 'true defocus (Å)' }, y: { label: 'error (Å)' }, rules: [{ y: 0 }] };
  return {
    metrics,
    figures: [{ title: 'Defocus', chart: { ...chart, series: [{ label: 'micrographs', mark: 'dot', x, y }] } }],
  };
}

export async function spoil(control: string, _: MissingParameters, { inputs, folder }: Context): Promise<string> {
  const change = ({ uA, vA, ...rest }: Defocus): Defocus => {
    if (control === 'shift-phase') return { ...rest, uA, vA, phaseDeg: rest.phaseDeg + 90 };
    const apart = uA >= vA ? 2500 : -2500;
    return control === 'shift-defocus'
      ? { ...rest, uA: uA + 5000, vA: vA + 5000 }
      : { ...rest, uA: uA + apart, vA: vA - apart };
  };
  const items = requirePart(await readItems(inputs.ctf), 'defocus', 'defocus');
  const spoiled = items.map((item) => ({
    ...item,
    micrograph: item.micrograph ?? item.source,
    defocus: change(item.defocus),
  }));
  return writeMicrographs(join(folder, 'spoiled.star'), spoiled, items[0]?.pixelA ?? 1, 'micrographs');
}
