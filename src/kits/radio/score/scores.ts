import type { Products } from '../../../core/component.js';
import { type Measurement, type Metrics, measured } from '../../../core/metric.js';

export class Scores implements Products {
  readonly metrics: Metrics = {};
  readonly totals: Record<string, number> = {};

  set(name: string, value: Measurement, otherwise?: string): void {
    this.metrics[name] = typeof value === 'number' ? measured(value, otherwise) : value;
  }

  lack(names: readonly string[], unavailable: string): void {
    for (const name of names) this.metrics[name] = { unavailable };
  }

  /** A proportion of independent things, whose number `calibrate` then knows. */
  count<Item>(name: string, items: readonly Item[], holds: (item: Item) => unknown, otherwise: string): number {
    const share = items.filter(holds).length / items.length;
    this.set(name, share, otherwise);
    this.totals[name] = items.length;
    return share;
  }
}
