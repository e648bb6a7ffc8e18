import type { Entry } from '../../core/entry.js';
import type { Config } from '../config.js';
import type { Tier } from '../settings.js';
import type { Station } from '../station.js';

export interface Yield {
  /** One that has a log of its own names it; the others' `output` becomes one. */
  entries: (Entry & { log?: string })[];
  /** Files of metrics that belong to the tier as a whole. */
  strayMetrics?: string[];
  /** What went wrong with the tier, where its entries do not account for it. */
  error?: unknown;
}

/** Runs the entries of one kind of tier. With `only`, it may leave out the others. */
export type TierRunner = (tier: Tier, station: Station, config: Config, only?: string) => Promise<Yield>;
