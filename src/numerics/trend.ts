import { medianOf } from './steps.js';

export interface Trend {
  /** Theil and Sen's: the median of the slopes between all pairs. */
  slope: number;
  /** The line's value at the last point. */
  level: number;
  /** Mann and Kendall's evidence that the values rise or fall. */
  sigmas: number;
}

export function fitTrend(places: ArrayLike<number>, values: Float64Array): Trend {
  const { length } = values;
  const slopes = new Float64Array((length * (length - 1)) / 2);
  for (let first = 0, pair = 0; first < length; first++)
    for (let second = first + 1; second < length; second++)
      slopes[pair++] = (values[second] - values[first]) / (places[second] - places[first]);
  const slope = medianOf(slopes);
  const balance = slopes.reduce((sum, each) => sum + Math.sign(each), 0);
  return {
    slope,
    level: medianOf(values.map((value, index) => value + slope * (places[length - 1] - places[index]))),
    sigmas: (Math.abs(balance) - 1) / Math.sqrt((length * (length - 1) * (2 * length + 5)) / 18),
  };
}
