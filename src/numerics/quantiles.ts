import { quickselect } from 'simple-statistics';

/** Interpolated linearly, and NaN of nothing. It reorders the values. */
export function quantileOf(values: Float64Array, share: number): number {
  if (values.length === 0) return Number.NaN;
  const position = share * (values.length - 1);
  const rank = Math.floor(position);
  quickselect(values as unknown as number[], rank);
  if (rank === position) return values[rank];
  let next = Infinity;
  for (let index = rank + 1; index < values.length; index++) if (values[index] < next) next = values[index];
  return values[rank] + (next - values[rank]) * (position - rank);
}

export function medianOf(values: Float64Array): number {
  return quantileOf(values, 0.5);
}

/** NaN of nothing. */
export function meanOf(values: ArrayLike<number>): number {
  let sum = 0;
  for (let index = 0; index < values.length; index++) sum += values[index];
  return sum / values.length;
}

/** The chance that a positive outscores a negative, with ties counting half. It reorders the values. */
export function areaUnderRoc(positives: Float64Array, negatives: Float64Array): number {
  positives.sort();
  negatives.sort();
  let [wins, below, upTo] = [0, 0, 0];
  for (let index = 0; index < positives.length; index++) {
    while (below < negatives.length && negatives[below] < positives[index]) below++;
    while (upTo < negatives.length && negatives[upTo] <= positives[index]) upTo++;
    wins += (below + upTo) / 2;
  }
  return wins / (positives.length * negatives.length);
}
