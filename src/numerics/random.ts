import { createHash } from 'node:crypto';
import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { xoroshiro128plusFromState } from 'pure-rand/generator/xoroshiro128plus';
import { shuffle } from 'simple-statistics';

/** Four well-mixed 32-bit words. Each purpose gets its own, so drawing more for one never changes another. */
export function seedWords(seed: number, purpose: string): [number, number, number, number] {
  const digest = createHash('sha256').update(`${purpose}:${seed}`).digest();
  return [digest.readInt32LE(0), digest.readInt32LE(4), digest.readInt32LE(8), digest.readInt32LE(12)];
}

/** Draws uniformly from [least, most). */
export type Uniform = (least: number, most: number) => number;

export function seededUniform(seed: number, purpose: string): Uniform {
  const generator = xoroshiro128plusFromState(seedWords(seed, purpose));
  return (least, most) => least + (most - least) * uniformFloat64(generator);
}

/** Draws around zero, by Box and Muller's method. */
export function normalFrom(uniform: Uniform): (sigma: number) => number {
  return (sigma) => sigma * Math.sqrt(-2 * Math.log(1 - uniform(0, 1))) * Math.cos(uniform(0, 2 * Math.PI));
}

export function shuffled<Item>(items: readonly Item[], uniform: Uniform): Item[] {
  return shuffle(items as Item[], () => uniform(0, 1));
}
