import type { Design, Quant } from '../formats/quant.js';

/** By feature. NaN where a value is undefined. */
export interface Features {
  count: number;
  observations: Int32Array;
  /** The mean log2 intensity in A, less that in B. */
  log2Ratios: Float64Array;
  /** For A and for B. */
  means: Float64Array[];
  variations: Float64Array[];
}

export function summarise({ features, intensities, runCount }: Quant, { runs }: Design): Features {
  const count = features.size;
  const observations = new Int32Array(count);
  const log2Ratios = new Float64Array(count);
  const [means, variations] = [0, 1].map(() => runs.map(() => new Float64Array(count)));
  for (const side of [0, 1]) {
    const [first, { length }] = [side * runs[0].length, runs[side]];
    for (let feature = 0; feature < count; feature++) {
      const start = feature * runCount + first;
      let seen = 0;
      let sum = 0;
      let logSum = 0;
      for (let at = start; at < start + length; at++) {
        if (intensities[at] === 0) continue;
        seen++;
        sum += intensities[at];
        logSum += Math.log2(intensities[at]);
      }
      const mean = sum / seen;
      let squares = 0;
      for (let at = start; at < start + length; at++) if (intensities[at] > 0) squares += (intensities[at] - mean) ** 2;
      observations[feature] += seen;
      log2Ratios[feature] += (side === 0 ? logSum : -logSum) / seen;
      means[side][feature] = mean;
      variations[side][feature] = Math.sqrt(squares / (seen - 1)) / mean;
    }
  }
  return { count, observations, log2Ratios, means, variations };
}

/** The features of one species that enough runs have. */
export function membersOf(
  { flags }: Quant,
  { count, observations }: Features,
  species: number,
  least: number,
): Int32Array {
  const members = new Int32Array(count);
  let length = 0;
  for (let feature = 0; feature < count; feature++)
    if (flags[feature] & (1 << species) && observations[feature] >= least) members[length++] = feature;
  return members.slice(0, length);
}

/** The defined values at some places. */
export function gather(values: Float64Array, ...groups: Int32Array[]): Float64Array {
  const gathered = new Float64Array(groups.reduce((sum, { length }) => sum + length, 0));
  let length = 0;
  for (const places of groups)
    for (let index = 0; index < places.length; index++)
      if (!Number.isNaN(values[places[index]])) gathered[length++] = values[places[index]];
  return gathered.subarray(0, length);
}
