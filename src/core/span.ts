import { groupBy } from './group.js';

/** The variable that names the file to which a program may append its spans, one JSON object a line. */
export const SPANS_VARIABLE = 'TRUTHGATE_SPANS';

/** The part of a program's run before its work begins. Its peak memory is the floor under all the rest. */
export const START_UP_SPAN = 'start-up';

export const MIB = 2 ** 20;

/** One timed call of one part of a stage. Slashes in the name nest it. */
export interface Span {
  name: string;
  wall_s: number;
  /** Unix time. */
  start_s?: number;
  cpu_s?: number;
  peak_mib?: number;
  allocated_bytes?: number;
  /** For a round of tasks: the time spent in them, and the threads that were at its disposal. */
  busy_s?: number;
  threads?: number;
}

/** All the calls of one span: times add up, and of memory the highest counts. */
export interface SpanTotal {
  name: string;
  calls: number;
  wall_s: number;
  cpu_s?: number;
  peak_mib?: number;
  allocated_mib?: number;
  busy_s?: number;
  idle_s?: number;
}

/** In the order of their first starts, each before its children. A figure that any call lacks is left out. */
export function totalSpans(spans: readonly Span[]): SpanTotal[] {
  const inOrder = spans.toSorted(
    (a, b) => (a.start_s ?? 0) - (b.start_s ?? 0) || a.name.split('/').length - b.name.split('/').length,
  );
  const byName = groupBy(inOrder, (span) => span.name);
  return Array.from(byName, ([name, calls]) => {
    const over = (
      combine: (a: number, b: number) => number,
      figure: (span: Span) => number | undefined,
    ): number | undefined => {
      const total = calls.reduce((soFar, span) => combine(soFar, figure(span) ?? Number.NaN), 0);
      return Number.isNaN(total) ? undefined : total;
    };
    const sum = (a: number, b: number): number => a + b;
    return {
      name,
      calls: calls.length,
      wall_s: over(sum, (span) => span.wall_s) ?? 0,
      cpu_s: over(sum, (span) => span.cpu_s),
      peak_mib: over(Math.max, (span) => span.peak_mib),
      allocated_mib: over(Math.max, (span) => Number(span.allocated_bytes) / MIB),
      busy_s: over(sum, (span) => span.busy_s),
      idle_s: over(sum, (span) => Math.max(0, Number(span.threads) * span.wall_s - Number(span.busy_s))),
    };
  });
}
