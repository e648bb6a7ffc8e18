import type * as z from 'zod';
import type { Paths } from './artifact.js';
import type { Delivery, Download, Provenance } from './download.js';
import type { Figure } from './figure.js';
import type { Check } from './gate.js';
import type { MetricSpec, Metrics } from './metric.js';
import type { Executor } from './task.js';

export const KINDS = ['dataset', 'database', 'workflow', 'scorer'] as const;
export type Kind = (typeof KINDS)[number];

/** A way to spoil a result, which must move these metrics far enough to trip any gate worth having. */
export interface Spoiler {
  summary: string;
  /** The role that it spoils. */
  spoils: string;
  lowers?: readonly string[];
  raises?: readonly string[];
}

/** What a component reads and writes, known without running it. */
export interface Contract {
  reads?: readonly string[];
  /** Roles that are used when an earlier stage has made them, each with what it is for. */
  mayRead?: Record<string, string>;
  readsTruth?: readonly string[];
  mayReadTruth?: Record<string, string>;
  /** For a scorer that needs the reference beside the truth. */
  readsReference?: readonly string[];
  mayReadReference?: Record<string, string>;
  writes?: readonly string[];
  /** Roles that only some inputs give rise to. */
  mayWrite?: readonly string[];
  writesTruth?: readonly string[];
  /** `open` when only running it tells which metrics there are. */
  metrics?: Record<string, MetricSpec> | 'open';
  /** A scorer's negative controls, which its implementation's `spoil` carries out. */
  controls?: Record<string, Spoiler>;
  /** Fetched before any stage runs. */
  downloads?: readonly Download[];
  /** The outside programs that it runs, for `doctor`. */
  programs?: readonly string[];
  /** Why its products must not come from the stage cache. Empty when it makes nothing that is worth keeping there. */
  uncached?: string;
}

export interface SpawnOptions {
  /** Default: the context's folder. */
  cwd?: string;
  /** Returns the program's output, besides logging it. */
  capture?: boolean;
  /** Added to the context's. */
  env?: Record<string, string>;
}

/** Everything a component may touch. It never uses the global working directory or environment. */
export interface Context {
  inputs: Record<string, Paths>;
  truth: Record<string, Paths>;
  reference?: Record<string, Paths>;
  /** Where to write. */
  folder: string;
  /** The file that collects the output of spawned programs. */
  log: string;
  /** For each parameter, the folder that its relative paths start from. */
  origins: Record<string, string>;
  env: Record<string, string | undefined>;
  seed: number;
  /** False where nobody would see them. */
  wantsFigures?: boolean;
  signal: AbortSignal;
  executor: Executor;
  /** Times a part of the work for profiles. Spans nest, and each round of tasks is one already. */
  span<Result>(name: string, work: () => Result | Promise<Result>): Promise<Result>;
  /** Runs a program. Throws unless it exits with 0. */
  spawn(argv: readonly string[], options?: SpawnOptions): Promise<string>;
  /** Gives a private copy of a file from the download cache, or the folder that it was unpacked into. */
  download(download: Download, delivery: Delivery): Promise<string>;
  /** Only brings the file into that cache. */
  fetch(download: Download): Promise<Provenance>;
  /** Drops it from there, when its content has proved wrong. */
  forget(download: Download): Promise<void>;
}

export interface Products {
  outputs?: Record<string, Paths>;
  truth?: Record<string, Paths>;
  metrics?: Metrics;
  /** Verdicts that a program gave on its own metrics. */
  checks?: Check[];
  figures?: Figure[];
  /** What the user should know, though nothing failed. */
  warnings?: string[];
  /** For each metric that is a proportion, the number of things that it is out of. */
  totals?: Record<string, number>;
}

export interface Implementation<Parameters> {
  run(parameters: Parameters, context: Context): Promise<Products>;
  /** Writes a spoiled copy of the role that the control names. `run` then gets it in place of the real one. */
  spoil?(control: string, parameters: Parameters, context: Context): Promise<Paths>;
}

/** A light declaration: the one source for validation, command-line flags and types. */
export interface Component<Schema extends z.ZodObject = z.ZodObject> {
  name: string;
  summary: string;
  kinds: readonly Kind[];
  parameters: Schema;
  contract(parameters: z.output<Schema>): Contract;
  /** Parameters with which to show its contract in the docs, where the defaults are not enough. */
  sample?: z.input<Schema>;
  /** Its command takes the truth before the result. */
  truthFirst?: boolean;
  /**
   * Set by a component that only spawns programs and names files. It runs in the driver.
   * Any other computes, and so gets a process of its own.
   */
  delegates?: boolean;
  /** Prepares outside resources before any stage runs, and returns what identifies them, such as a version. */
  setup?(parameters: z.output<Schema>, context: Context): Promise<Record<string, string>>;
  load(): Promise<Implementation<z.output<Schema>>>;
}

/**
 * Declares a component, with its parameter types inferred from the schema.
 *
 * @example
 * const noise = defineComponent({
 *   name: 'demo/noise',
 *   summary: 'Write a file of noise',
 *   kinds: ['dataset'],
 *   parameters: z.strictObject({ samples: z.int().default(100) }),
 *   contract: () => ({ writes: ['series'] }),
 *   load: () => import('./noise.js'),
 * });
 */
export function defineComponent<Schema extends z.ZodObject>(component: Component<Schema>): Component<Schema> {
  return component;
}
