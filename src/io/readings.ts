import type { Check } from '../core/gate.js';
import { addMetric, type Measurement, measured } from '../core/metric.js';

/** The metrics that a program reported, from all its sources, and its own verdicts on them. */
export class Readings {
  readonly metrics = new Map<string, Measurement>();
  readonly checks: Check[] = [];

  add(name: string, value: number, where: string): void {
    addMetric(
      this.metrics,
      name,
      measured(value, `the program gave ${Number.isNaN(value) ? 'no number' : value}`),
      where,
    );
  }
}
