import { gammaln } from 'simple-statistics';

/** The chance of at most `count` events in `trials`. The sum runs away from the mode, so it ends after about √trials terms. */
export function binomialCdf(count: number, trials: number, chance: number): number {
  if (count < 0 || count >= trials) return count < 0 ? 0 : 1;
  if (chance <= 0 || chance >= 1) return chance <= 0 ? 1 : 0;
  if (count > trials * chance) return 1 - binomialCdf(trials - count - 1, trials, 1 - chance);
  const logWays = gammaln(trials + 1) - gammaln(count + 1) - gammaln(trials - count + 1);
  let term = Math.exp(logWays + count * Math.log(chance) + (trials - count) * Math.log1p(-chance));
  let sum = term;
  for (let events = count; events > 0 && term > 1e-17 * sum; events--) {
    term *= (events * (1 - chance)) / ((trials - events + 1) * chance);
    sum += term;
  }
  return Math.min(1, sum);
}

/** The least value from 0 to `most` for which a test, once true for good, holds. */
function bisect(most: number, holds: (value: number) => boolean): number {
  let [low, high] = [0, most];
  for (let step = 0; step < 64; step++) {
    const middle = (low + high) / 2;
    if (holds(middle)) high = middle;
    else low = middle;
  }
  return high;
}

/** The count of events that is exceeded with a chance of at most `risk`. */
export function binomialUpperCount(trials: number, chance: number, risk: number): number {
  return Math.floor(bisect(trials, (count) => 1 - binomialCdf(Math.floor(count), trials, chance) <= risk));
}

/** Clopper and Pearson's one-sided upper bound on the chance of an event. */
export function chanceUpperBound(count: number, trials: number, risk: number): number {
  return bisect(1, (chance) => binomialCdf(count, trials, chance) <= risk);
}

/** The chance that Student's t exceeds `t`, for whole degrees of freedom: Abramowitz and Stegun, 26.7.3 and 26.7.4. */
export function studentTail(t: number, freedom: number): number {
  const angle = Math.atan(t / Math.sqrt(freedom));
  const isOdd = freedom % 2 === 1;
  let series = 0;
  for (let power = freedom % 2, term = isOdd ? Math.cos(angle) : 1; power <= freedom - 2; power += 2) {
    series += term;
    term *= (Math.cos(angle) ** 2 * (power + 1)) / (power + 2);
  }
  const inside = isOdd ? (2 / Math.PI) * (angle + Math.sin(angle) * series) : Math.sin(angle) * series;
  return Math.max(0, (1 - inside) / 2);
}
