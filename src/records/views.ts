// What the pages show. Each is made from stored records alone, for a report file and for the local page alike.
import type { Figure } from '../core/figure.js';
import type { Moment, Night, Trends } from './night.js';
import type { ExperimentResult, Summary } from './results.js';
import type { RunRecord, TrialRecord } from './run-record.js';

/** A stage or a span, in seconds from the start of its experiment. */
export interface Bar {
  name: string;
  start: number;
  seconds: number;
}

export interface ExperimentView
  extends ExperimentResult,
    Partial<Pick<TrialRecord, 'experiment' | 'description' | 'labels' | 'when' | 'sweep' | 'unit'>> {
  id: string;
  figures?: Figure[];
  timeline?: Bar[];
  /** Its figures would have made the report too large. */
  lacksFigures?: boolean;
}

export interface RunView extends Omit<Summary, 'experiments'> {
  kind: 'run';
  experiments: ExperimentView[];
  record: Pick<RunRecord, 'commit' | 'dirty' | 'host' | 'tools' | 'sources' | 'shard' | 'shards'>;
}

export interface NightView extends Night {
  kind: 'night';
  /** By the name of each tier that ran a catalogue. */
  runs: Record<string, RunView>;
}

export interface SeriesView {
  id: string;
  /** Absent for the entry's time. */
  metric?: string;
  /** One for each night of the view. */
  values: (number | null)[];
  /** From each of these nights on. */
  floors: { night: number; min: number | null; max: number | null }[];
}

export interface HistoryView {
  kind: 'history';
  project: string;
  nights: (Moment & { status: string })[];
  /** How many there are before those. */
  earlierNights: number;
  headline?: string;
  trends: Trends;
  series: SeriesView[];
}

export type View = RunView | NightView | HistoryView;
