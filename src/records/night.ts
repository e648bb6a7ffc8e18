// `night.json`, from which a night's summary and its lines of history are made.
import { type Entry, isFault } from '../core/entry.js';
import type { Setting } from './run-record.js';

export const NIGHT_FILE = 'night.json';

/** The tiers that every night begins with. */
export const [MACHINE_TIER, BUILD_TIER] = ['machine', 'build'];
/** The entry that stands for what is wrong with a tier itself, such as having no tests. */
export const WHOLE_TIER = '(tier)';

export interface NightEntry extends Omit<Entry, 'output'> {
  /** From the night's folder. */
  log?: string;
  logTail?: string;
}

export interface TierResult {
  name: string;
  isGate?: boolean;
  isReportOnly?: boolean;
  /** The tier itself. Its status is not that of its entries. */
  whole: NightEntry;
  entries: NightEntry[];
  /** What was archived by `keep`, from the night's folder. */
  files?: string[];
}

export interface Moment {
  night: string;
  commit: string;
}

export interface FailureTrend {
  /** `TIER/ENTRY`. */
  id: string;
  state: 'new' | 'continuing' | 'fixed' | 'flaky';
  failsNow: boolean;
  /** The first of its last run of failures, and the pass before that. */
  since?: Moment;
  lastPass?: Moment;
}

export interface ChangePoint {
  id: string;
  /** Absent for the entry's time. */
  metric?: string;
  before: number;
  after: number;
  /** The last night on the old level, and the first on the new. */
  from: Moment;
  to: Moment;
  nightsAgo: number;
}

export interface Trends {
  failures: FailureTrend[];
  slow: { id: string; seconds: number; usualSeconds: number }[];
  drifting: { id: string; metric: string; value: number; floor: number; nightsLeft: number }[];
  changePoints: ChangePoint[];
}

export interface Delivery {
  /** Such as `mail 1`. Its address may be a secret. */
  channel: string;
  error?: string;
  /** The verdicts that the channel has not received, to be sent with the next. */
  backlog?: string[];
}

export interface Night extends Pick<Setting, 'formatVersion' | 'startedAt' | 'host' | 'tools'> {
  /** Of its folder. */
  name: string;
  project: string;
  status: 'passed' | 'failed' | 'error';
  headline: string;
  /** Until this, the night is running or was killed. */
  hasEnded: boolean;
  /** Why the runner could not go on. */
  breakdown?: string;
  wallSeconds: number;
  repository: string;
  branch?: string;
  commit?: string;
  subject?: string;
  versions: Record<string, string>;
  buildCommands: string[];
  buildOptions: Record<string, string>;
  tiers: TierResult[];
  trends?: Trends;
  warnings: string[];
  deliveries: Delivery[];
}

export function entryId(tier: string, entry: string): string {
  return entry === WHOLE_TIER ? tier : `${tier}/${entry}`;
}

export function tierStatus({ whole, entries }: TierResult): NightEntry['status'] {
  return whole.status === 'passed' && entries.some(isFault) ? 'failed' : whole.status;
}
