import { StageError } from '../../../core/errors.js';
import type { Check } from '../../../core/gate.js';
import { addMetric, type Measurement, measured } from '../../../core/metric.js';

/** Nothing that a spreadsheet would take for a formula, or that would break a row of a table. */
const METRIC_NAME = /^[\p{L}\p{N}_][^\p{Cc}"]*$/u;

/** The metrics that a program reported, from all its sources, and its own verdicts on them. */
export class Readings {
  readonly metrics = new Map<string, Measurement>();
  readonly checks: Check[] = [];

  add(name: string, value: number, where: string): void {
    if (!METRIC_NAME.test(name)) {
      throw new StageError(
        'metrics',
        `${where}: ${JSON.stringify(name)} cannot name a metric; start with a letter or digit`,
      );
    }
    addMetric(
      this.metrics,
      name,
      measured(value, `the program gave ${Number.isNaN(value) ? 'no number' : value}`),
      where,
    );
  }
}
