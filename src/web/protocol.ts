// What the local page and its server say to each other.
import type { Problem } from '../catalogue/problems.js';
import type { BaselineReport, Summary } from '../records/results.js';

export interface Listed {
  id: string;
  labels: string[];
  description?: string;
  gates: string[];
}

export interface Refusal {
  error: string;
  problems?: Problem[];
}

export interface Launch {
  /** Default: all. */
  ids?: string[];
  jobs: number;
  /** The name of a run. */
  baseline?: string;
}

export interface LauncherState {
  phase: 'idle' | 'running' | 'stopping' | 'ended';
  /** Of the run's folder. */
  name?: string;
  done: number;
  total?: number;
  running: { id: string; stage: string; seconds: number }[];
  /** The latest first. */
  finished: { id: string; status: string; seconds: number }[];
  verdict?: { status: string; line: string };
  refusal?: Refusal;
}

export interface RunEntry extends Pick<Summary, 'startedAt'> {
  status: Summary['status'] | 'running';
  name: string;
  line: string;
}

export interface Comparison {
  report: BaselineReport;
  /** Every gated metric that both runs have. */
  rows: { id: string; metric: string; before?: number; after?: number }[];
}

export type FileContent =
  | { kind: 'folder'; entries: { name: string; isFolder: boolean; bytes: number }[] }
  | { kind: 'text' | 'image' | 'binary'; bytes: number; text?: string; isCut?: boolean };

/** A line of `run --events`. */
export type RunEvent =
  { id: string; stage: string } | { id: string; status: string; seconds: number; done: number; total: number };
