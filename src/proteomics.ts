import type * as z from 'zod';
import type { Paths } from './core/artifact.js';
import type { Component } from './core/component.js';
import { type CallOptions, type CallResult, callComponent } from './execute/in-process.js';
import { entrapment, expected, score, simulate, truth } from './kits/proteomics/components.js';
import type { scoreParameters } from './kits/proteomics/score/proteobench-declaration.js';
import type { simulateParameters } from './kits/proteomics/simulate/declaration.js';

export type SimulateOptions = z.input<typeof simulateParameters> &
  Pick<CallOptions, 'seed' | 'signal'> & { out: string };
export type QuantOptions = z.input<typeof scoreParameters> & Partial<Record<'design' | 'mapper' | 'fasta', string>>;
export type TruthOptions = z.input<typeof truth.parameters>;
export type ExpectedOptions = z.input<typeof expected.parameters>;
export type EntrapmentOptions = z.input<typeof entrapment.parameters> & Partial<Record<'fasta' | 'pairs', string>>;
export type Scores = Pick<CallResult, 'metrics' | 'warnings'>;

export interface Simulation {
  /** By the name of each run. */
  spectra: Record<string, string>;
  design: string;
  fasta: string;
  'truth.psms': string;
  'truth.quant': string;
}

async function callScorer(
  scorer: Component,
  parameters: object,
  files: Record<string, Paths | undefined>,
  trueFiles?: Record<string, Paths>,
): Promise<Scores> {
  const inputs = Object.fromEntries(Object.entries(files).flatMap(([role, paths]) => (paths ? [[role, paths]] : [])));
  const { metrics, warnings } = await callComponent([], scorer, { parameters, inputs, truth: trueFiles });
  return { metrics, ...(warnings && { warnings }) };
}

/**
 * Simulates LC-MS/MS runs of mixed species in two conditions.
 *
 * @example
 * const { spectra, fasta } = await simulateRuns({ out: 'simulated', peptides: 2000, seed: 7 });
 */
export async function simulateRuns({ out, seed, signal, ...parameters }: SimulateOptions): Promise<Simulation> {
  return (await callComponent([], simulate, { parameters, out, seed, signal })).outputs as unknown as Simulation;
}

/**
 * Scores any program's table of quantities as ProteoBench does.
 *
 * @example
 * const { metrics } = await scoreQuant('lfq.tsv', { module: 'dda-ion-qexactive' });
 */
export function scoreQuant(quant: string, { design, mapper, fasta, ...parameters }: QuantOptions): Promise<Scores> {
  return callScorer(score, parameters, { quant, design, mapper, fasta });
}

/**
 * Holds a search's matches against the truth of a simulation.
 *
 * @example
 * const { metrics } = await scorePsms('results.sage.tsv', 'simulated/true-psms.tsv', { q: 0.05 });
 */
export function scorePsms(psms: Paths, truePsms: string, options: TruthOptions = {}): Promise<Scores> {
  return callScorer(truth, options, { psms }, { psms: truePsms });
}

/**
 * Counts the expected peptides that a search recovers.
 *
 * @example
 * const { metrics } = await scoreExpected('run.txt', { peptides: ['HLVDEPQNLIK'] });
 */
export function scoreExpected(psms: Paths, options: ExpectedOptions): Promise<Scores> {
  return callScorer(expected, options, { psms });
}

/**
 * Estimates a search's false discoveries from its matches to entrapment peptides.
 *
 * @example
 * const { metrics } = await scoreEntrapment('results.sage.tsv', { fasta: 'with-entrapment.fasta' });
 */
export function scoreEntrapment(psms: Paths, { fasta, pairs, ...parameters }: EntrapmentOptions): Promise<Scores> {
  return callScorer(entrapment, parameters, { psms, fasta, pairs });
}
