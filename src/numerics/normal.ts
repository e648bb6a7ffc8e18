/** The standard deviation of a unit normal distribution that is cut at plus and minus `limit`. */
export function truncatedDeviation(limit: number): number {
  // The mass inside is 2 pdf(limit) (limit + limit³/3 + limit⁵/15 + ...), so the density cancels and no erf is needed.
  const capped = Math.min(limit, 8);
  let series = 1;
  for (let order = 3, term = 1; term > 1e-9 * series; order += 2) {
    term *= (capped * capped) / order;
    series += term;
  }
  return Math.sqrt(1 - 1 / series);
}

const TABLE_STEPS = 256;

/** The correction for each ratio of observed deviation to limit. Four steps of the fixed point bound it for near cuts. */
const corrections = Array.from({ length: TABLE_STEPS + 2 }, (_, index) => {
  let correction = 1;
  for (let step = 0; step < 4; step++) correction = 1 / truncatedDeviation(TABLE_STEPS / (index * correction));
  return correction;
});

/** The standard deviation of the normal distribution that shows `deviation` once cut at plus and minus `limit`. */
export function untruncate(deviation: number, limit: number): number {
  const position = Math.min(deviation / limit, 1) * TABLE_STEPS;
  const index = Math.floor(position);
  return deviation * (corrections[index] + (position - index) * (corrections[index + 1] - corrections[index]));
}
