// Finds where a noisy series steps to another level, by seeded binary segmentation (Kovács and others, Biometrika 2023).

/** A level must last this long. Anything shorter is a spike. */
const SHORTEST_LEVEL = 3;
/** Squared. Normal noise reaches 5 sigma at some place and scale in under 1% of series of five years. */
const LEAST_GAIN = 25;
/** A step is told from a slope by up to this many values on each side. */
const NEIGHBOURHOOD = 24;
const STRETCH = 6;
const MOST_SPIKE_SHARE = 0.03;
/** Where positive levels differ by more than this factor, noise is taken to grow with them. */
const WIDEST_LINEAR_RANGE = 3;
/** The median size of the difference between two normal values, in standard deviations. */
const MEDIAN_DIFFERENCE = 0.9539;

export interface Step {
  /** Of the first value on the new level. */
  index: number;
  before: number;
  after: number;
}

export function medianOf(values: Float64Array): number {
  const sorted = values.slice().sort();
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** A running median of five keeps a step as sharp as it is, and removes a spike of one or two values. */
function runningMedian(values: Float64Array): Float64Array {
  const { min, max } = Math;
  return values.map((_, index) => {
    const first = max(0, min(index - 2, values.length - 5));
    const [a, b, c, d, e] = [values[first], values[first + 1], values[first + 2], values[first + 3], values[first + 4]];
    const [low, high] = [max(min(a, b), min(c, d)), min(max(a, b), max(c, d))];
    return max(min(low, high), min(max(low, high), e));
  });
}

/** From the differences between neighbours, which steps hardly change. */
function noiseOf(values: Float64Array, smooth: Float64Array): number {
  const usual = medianOf(values.subarray(1).map((value, index) => Math.abs(value - values[index]))) / MEDIAN_DIFFERENCE;
  const rounding = 1e-9 * Math.abs(smooth[0]) + Number.MIN_VALUE;
  if (usual > rounding) return usual;
  // Most neighbours are equal: the series is either exact, but for a spike or two, or it flickers between a few values.
  const departures = values.map((value, index) => Math.abs(value - smooth[index])).filter((size) => size > rounding);
  return departures.length > Math.max(2, MOST_SPIKE_SHARE * values.length)
    ? 1.5 * medianOf(departures) * Math.sqrt(departures.length / values.length)
    : rounding;
}

/** The same from the means of neighbouring stretches, which is larger when a machine's moods last several nights. */
function lastingNoiseOf(sums: Float64Array): number {
  const stride = STRETCH / 2;
  const count = Math.floor((sums.length - 1 - 2 * STRETCH) / stride);
  // With fewer, the stretches around one step would be the majority.
  if (count < 12) return 0;
  const differences = Float64Array.from({ length: count }, (_, place) => {
    const start = place * stride;
    return Math.abs(sums[start + 2 * STRETCH] - 2 * sums[start + STRETCH] + sums[start]);
  });
  return medianOf(differences) / MEDIAN_DIFFERENCE / Math.sqrt(STRETCH);
}

/** The best place to split a stretch, and how much of its sum of squares that explains. `sums` are running sums. */
function bestSplit(
  sums: Float64Array,
  start: number,
  end: number,
  shortest = SHORTEST_LEVEL,
): { index: number; gain: number } {
  const [length, total] = [end - start, sums[end] - sums[start]];
  let [index, gain] = [start, 0];
  for (let left = shortest; left <= length - shortest; left++) {
    const excess = sums[start + left] - sums[start] - (total * left) / length;
    const own = (excess * excess * length) / (left * (length - left));
    if (own > gain) [index, gain] = [start + left, own];
  }
  return { index, gain };
}

function runningSums(values: Float64Array): Float64Array {
  const sums = new Float64Array(values.length + 1);
  for (let index = 0; index < values.length; index++) sums[index + 1] = sums[index] + values[index] - values[0];
  return sums;
}

/** Whether a straight line explains the values better than any one step, or within `handicap` of the sum of squares. */
export function isSlope(values: Float64Array, handicap = 0): boolean {
  const { length } = values;
  const moment = values.reduce((sum, value, index) => sum + (value - values[0]) * (index - (length - 1) / 2), 0);
  return (
    (12 * moment * moment) / (length * (length * length - 1)) + handicap >
    bestSplit(runningSums(values), 0, length, 1).gain
  );
}

/** Takes five values or more. */
export function withoutSpikes(raw: Float64Array): { values: Float64Array; noise: number } {
  const smooth = runningMedian(raw);
  const noise = noiseOf(raw, smooth);
  return {
    values: raw.map((value, index) => (Math.abs(value - smooth[index]) > 3 * noise ? smooth[index] : value)),
    noise,
  };
}

export function findSteps(raw: Float64Array): Step[] {
  if (raw.length < 2 * SHORTEST_LEVEL) return [];
  const clean = withoutSpikes(raw);
  const steps = stepsIn(clean);
  const levels = steps.flatMap(({ before, after }) => [before, after]);
  const isWide = levels.some(
    (level) => level > WIDEST_LINEAR_RANGE * levels[0] || WIDEST_LINEAR_RANGE * level < levels[0],
  );
  if (!isWide || !raw.every((value) => value > 0)) return steps;
  return stepsIn(withoutSpikes(raw.map(Math.log))).map(({ index, before, after }) => ({
    index,
    before: Math.exp(before),
    after: Math.exp(after),
  }));
}

function stepsIn({ values, noise }: ReturnType<typeof withoutSpikes>): Step[] {
  const { length } = values;
  const sums = runningSums(values);
  // A short series gives only a rough idea of its noise.
  const leastGain = LEAST_GAIN * (1 + 40 / length) * Math.max(noise, lastingNoiseOf(sums)) ** 2;

  const candidates: { start: number; end: number; index: number; gain: number }[] = [];
  for (let span = length; span >= 2 * SHORTEST_LEVEL; span = Math.floor(span / 1.5)) {
    for (let next = 0; next + span / 2 < length; next += span >> 1) {
      const start = Math.min(next, length - span);
      const split = bestSplit(sums, start, start + span);
      if (split.gain > leastGain) candidates.push({ start, end: start + span, ...split });
    }
  }
  const cuts: number[] = [];
  for (const { start, end, index } of candidates.sort((a, b) => b.gain - a.gain))
    if (!cuts.some((cut) => cut > start && cut < end)) cuts.push(index);

  const edges = [0, ...cuts.sort((a, b) => a - b), length];
  return cuts.flatMap((_, place) => {
    // A stretch that ends near a step places it badly, so each is placed again between its neighbours.
    const [previous, cut, next] = edges.slice(place, place + 3);
    const [start, end] = [Math.max(previous, cut - NEIGHBOURHOOD), Math.min(next, cut + NEIGHBOURHOOD)];
    const { index, gain } = bestSplit(sums, start, end);
    // On a long slope, noise alone often looks like a small step.
    const isWeak = gain < leastGain * (isSlope(values.subarray(previous, next)) ? 2 : 0.5);
    if (isWeak || isSlope(values.subarray(start, end), leastGain / 6)) return [];
    edges[place + 1] = index;
    return { index, before: medianOf(values.subarray(start, index)), after: medianOf(values.subarray(index, end)) };
  });
}
