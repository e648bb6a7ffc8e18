// The negative controls of the scorers.
import { join } from 'node:path';
import type { Context } from '../../../core/component.js';
import { seededUniform } from '../../../numerics/random.js';
import { type Psm, writePsms } from '../formats/psms.js';
import { type Design, type Quant, writeQuant } from '../formats/quant.js';

export function spoilQuant(control: string, quant: Quant, design: Design, { folder, seed }: Context): string {
  const uniform = seededUniform(seed, 'scatter');
  const scaleA = (values: Float64Array, factor: number): Float64Array =>
    values.map((value, run) => (run < design.runs[0].length ? value * factor : value));
  const changes: Record<string, Parameters<typeof writeQuant>[3]> = {
    'drop-features': (values, place) => (place % 2 ? values : undefined),
    'scale-up': (values) => scaleA(values, 2),
    'scale-down': (values) => scaleA(values, 0.5),
    scatter: (values) => values.map((value) => value * 2 ** uniform(-3, 3)),
  };
  const path = join(folder, 'spoiled-quant.tsv');
  writeQuant(path, quant, design, changes[control]);
  return path;
}

/** `isWanted` marks the peptides that `drop-peptides` must not spare. */
export function spoilPsms(
  control: string,
  targets: readonly Psm[],
  { folder }: Context,
  isWanted = (_: string) => false,
): string {
  const kept = new Set(
    [...new Set(targets.map(({ peptide }) => peptide))].filter((peptide, rank) => rank % 2 && !isWanted(peptide)),
  );
  const spoiled =
    control === 'accept-all'
      ? targets.map((psm) => ({ ...psm, psmQ: 0, peptideQ: 0 }))
      : targets.filter(({ peptide }) => kept.has(peptide));
  const path = join(folder, 'spoiled-psms.tsv');
  writePsms(path, spoiled);
  return path;
}
