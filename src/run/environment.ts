import type { Stage, Trial } from '../catalogue/plan.js';
import { type Environment, expandVariables, unsetVariable } from '../core/variables.js';

/** Without these, numerical libraries start a thread for every core, whatever the experiment declares. */
const THREAD_VARIABLES = ['OMP_NUM_THREADS', 'OPENBLAS_NUM_THREADS', 'MKL_NUM_THREADS'];

export function overlay(base: Environment, declared: Record<string, string>): Environment {
  const env = { ...base };
  for (const [name, value] of Object.entries(declared)) env[name] = expandVariables(value, env);
  return env;
}

export function trialEnvironment(base: Environment, { seed, threads, env }: Trial): Environment {
  const limits = threads ? Object.fromEntries(THREAD_VARIABLES.map((name) => [name, String(threads)])) : {};
  return overlay(base, { TRUTHGATE_SEED: String(seed), TRUTHGATE_THREADS: String(threads ?? 1), ...limits, ...env });
}

export function stageEnvironment(trialEnv: Environment, { env }: Stage): Environment {
  return Object.keys(env).length > 0 ? overlay(trialEnv, env) : trialEnv;
}

/** Leaves out what cannot be expanded, because the unset variable may be the very reason to skip. */
export function knownEnvironment(base: Environment, layers: readonly Record<string, string>[]): Environment {
  return layers
    .flatMap((layer) => Object.entries(layer))
    .reduce((known, [name, value]) => (unsetVariable(value, known) ? known : overlay(known, { [name]: value })), base);
}
