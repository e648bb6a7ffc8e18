// `audit.json` and `calibration.json`.
import type { Quorum, Sense } from '../core/gate.js';

export interface AuditFinding {
  id?: string;
  metric?: string;
  control?: string;
  /** `justified` is for a floor that was loosened with a reason. Only `failed` fails the audit. */
  outcome: 'tripped' | 'uncovered' | 'cost' | 'known' | 'skipped' | 'justified' | 'failed';
  message: string;
  declaredAt?: string;
}

export interface AuditReport {
  status: 'passed' | 'failed';
  findings: AuditFinding[];
  /** For `--since`: how many floors there were to keep. */
  floorsBefore?: number;
}

export interface FalseAlarms {
  /** The chance that an unchanged workflow fails on new seeds. */
  rate: number;
  /** True where the seeds showed no spread, so that the rate is only known to be below this. */
  isBound: boolean;
}

export interface Proposal {
  metric: string;
  sense: Sense;
  over?: Quorum;
  /** The floor that the catalogue has now. */
  current?: number;
  /** Absent when no honest floor exists. */
  floor?: number;
  /** For the gate, or else why there is no floor. */
  because: string;
  median?: number;
  worst?: number;
  /** 1.4826 times the median absolute deviation. */
  spread?: number;
  /** The control that comes nearest to passing. */
  control?: { name: string; value: number };
  falseAlarms?: FalseAlarms;
  heldOut?: { seeds: number; misses: number; confirmed: boolean };
  /** How many held-out seeds missed a first floor, and so were used to set this one. */
  earlierMisses?: number;
}

export interface Calibration {
  id: string;
  firstSeed: number;
  seeds: number;
  /** Why there are no proposals. */
  problem?: string;
  proposals: Proposal[];
  /** The gated metrics that are costs or known failures. */
  leftAlone?: string[];
  /** Of all its floors together. */
  falseAlarms?: FalseAlarms;
}

export interface CalibrationReport {
  status: 'passed' | 'failed';
  experiments: Calibration[];
}
