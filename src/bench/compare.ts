import { loadavg } from 'node:os';
import { median } from 'simple-statistics';
import { toFailure } from '../core/errors.js';
import { type Measurement, measured } from '../core/metric.js';
import type { BenchMetrics, Comparison, Protocol, Sample } from '../records/comparison.js';
import { type Role, timePairs } from './pairs.js';
import { type Estimate, LEAST_PAIRS, verdictOf } from './statistics.js';

/** One of the two things compared. */
export interface Side {
  label: string;
  commit?: string;
  /** Builds it. Nothing is timed before both sides are ready. */
  prepare?(): Promise<void>;
  /** Runs it once, in fresh processes. */
  sample(span: string | undefined): Promise<Sample>;
}

export interface Conditions {
  signal: AbortSignal;
  launchPeakMib: Measurement;
  onPair?(pair: number): void;
}

/** Launches scatter by about this much, so a shorter time is not known to differ from it. */
const RESOLUTION_S = 1e-4;

function netSeconds({ wall_s, launch_s }: Sample): number {
  return Math.max(RESOLUTION_S, wall_s - launch_s);
}

function currentLoad(): Measurement {
  return process.platform === 'win32' ? { unavailable: 'Windows has no load average' } : loadavg()[0];
}

/** Compares two sides. A side that breaks becomes the verdict, and nothing is thrown. */
export async function compare(
  sides: Record<Role, Side>,
  protocol: Protocol,
  conditions: Conditions,
): Promise<Comparison> {
  const { signal, launchPeakMib, onPair } = conditions;
  const samples: Record<Role, Sample[]> = { baseline: [], candidate: [] };
  const order: Role[] = [];
  let active: Role = 'candidate';
  const on = <Result>(role: Role, work: (side: Side) => Result): Result => {
    active = role;
    return work(sides[role]);
  };
  const warmUp = async (side: Side): Promise<unknown> => side.sample(protocol.span);
  const time = async (role: Role): Promise<number> => {
    onPair?.(order.length);
    const sample = await on(role, (side) => side.sample(protocol.span));
    samples[role].push(sample);
    return sample.span_s ?? netSeconds(sample);
  };

  const before = currentLoad();
  let estimate: Estimate | undefined;
  let judgement: Pick<Comparison, 'verdict' | 'reason'>;
  try {
    // The candidate goes first, so that a broken baseline cannot hide a broken candidate.
    await on('candidate', (side) => side.prepare?.());
    await on('candidate', warmUp);
    await on('baseline', (side) => side.prepare?.());
    // A single pair is for a baseline too slow to run twice.
    if (protocol.pairs !== 1) await on('baseline', warmUp);
    estimate = await timePairs(time, protocol, order);
    const verdict = verdictOf(estimate, protocol.limit);
    judgement = { verdict, reason: verdict ? undefined : `a verdict takes at least ${LEAST_PAIRS} pairs` };
    if (!protocol.span && Object.values(samples).every((side) => median(side.map(netSeconds)) === RESOLUTION_S)) {
      judgement = { verdict: null, reason: 'both sides are too quick to tell from their launch' };
    }
  } catch (error) {
    judgement = {
      verdict: active === 'candidate' ? 'error' : 'not checked',
      reason: `the ${active} failed: ${toFailure(error).message}`,
    };
    if (signal.aborted) judgement = { verdict: null, reason: 'interrupted' };
  }
  const record = (role: Role): Comparison['baseline'] => ({
    label: sides[role].label,
    commit: sides[role].commit,
    samples: samples[role],
  });
  return {
    ...judgement,
    metrics: summarise(estimate, samples, judgement.reason ?? ''),
    protocol,
    order,
    baseline: record('baseline'),
    candidate: record('candidate'),
    launchPeakMib,
    load: { before, after: currentLoad() },
  };
}

function summarise(estimate: Estimate | undefined, samples: Record<Role, Sample[]>, reason: string): BenchMetrics {
  const typical = (role: Role, figure: (sample: Sample) => Measurement): Measurement => {
    const values = samples[role].map(figure);
    return estimate
      ? (values.find((value) => typeof value !== 'number') ?? median(values as number[]))
      : { unavailable: reason };
  };
  const [peak, baselinePeak] = (['candidate', 'baseline'] as const).map((role) =>
    typical(role, (sample) => sample.peak_mib),
  );
  const orReason = (value = Number.NaN): Measurement => measured(value, reason);
  return {
    ratio: orReason(estimate?.ratio),
    ratio_lower: orReason(estimate?.bounds?.lower),
    ratio_upper: orReason(estimate?.bounds?.upper),
    wall_s: typical('candidate', netSeconds),
    baseline_wall_s: typical('baseline', netSeconds),
    peak_mib: peak,
    baseline_peak_mib: baselinePeak,
    memory_ratio:
      typeof peak !== 'number' ? peak : typeof baselinePeak !== 'number' ? baselinePeak : peak / baselinePeak,
  };
}
