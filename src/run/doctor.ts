// Looks for the outside programs, variables and files that truthgate and a catalogue use.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { resolve } from 'node:path';
import type { Plan } from '../catalogue/plan.js';
import type { Requirement } from '../catalogue/settings.js';
import { type Environment, expandVariables, unsetVariable } from '../core/variables.js';
import { findProgram } from '../execute/programs.js';
import { knownEnvironment } from './environment.js';
import { setUpStages, wouldBeSkipped } from './readiness.js';

const VERSION_TIMEOUT_MS = 5000;
const SETUP_TIMEOUT_MS = 60_000;

export interface Diagnosis {
  kind: Requirement['kind'] | 'setup';
  name: string;
  /** `absent` does no more than skip experiments or measure less; `missing` breaks them. */
  state: 'found' | 'absent' | 'missing';
  path?: string;
  version?: string;
  /** What is wrong, and how to mend it. */
  remedy?: string;
  usedBy: string[];
}

/** How to get the programs that are commonly met. A requirement's own `install` comes first. */
const SOURCES: Record<string, string> = {
  git: 'apt install git, or brew install git',
  time: 'apt install time',
  gtime: 'brew install gnu-time',
  cmake: 'apt install cmake, or brew install cmake',
  ctest: 'apt install cmake, or brew install cmake',
  gfortran: 'apt install gfortran, or brew install gcc',
  python3: 'apt install python3, or brew install python',
  pybdsf: 'pip install bdsf',
  aegean: 'pip install AegeanTools',
  'source-extractor': 'apt install source-extractor',
  'comet-ms': 'apt install comet-ms',
  relion_refine: 'apt install relion',
  snakemake: 'pip install snakemake',
  hyperfine: 'apt install hyperfine, or brew install hyperfine',
};

export function howToGet(program: string): string {
  return Object.hasOwn(SOURCES, program) ? SOURCES[program] : 'install it, and put it on PATH';
}

/** Only a program on PATH is asked, since a user's script may take any argument as its cue to start work. */
export function askVersion(path: string, env: Environment): string | undefined {
  const { status, stdout, stderr } = spawnSync(path, ['--version'], {
    env,
    cwd: tmpdir(),
    encoding: 'utf8',
    timeout: VERSION_TIMEOUT_MS,
    killSignal: 'SIGKILL',
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  return status === 0
    ? `${stdout}\n${stderr}`
        .split('\n')
        .find((line) => /\d|GNU/.test(line))
        ?.trim()
    : undefined;
}

type Want = Omit<Requirement, 'env'> & { env: Environment; isOptional: boolean };

function examine({ kind, name, here, env, install, isOptional }: Want): Omit<Diagnosis, 'usedBy'> {
  const unset = unsetVariable(kind === 'variable' ? `\${${name}}` : name, env);
  if (unset) return { kind, name, state: isOptional ? 'absent' : 'missing', remedy: install ?? `set ${unset}` };
  if (kind === 'variable') return { kind, name, state: 'found' };
  const configured = expandVariables(name, env);
  const isPath = kind === 'file' || /[\\/]/.test(configured);
  const target = isPath ? resolve(here, configured) : configured;
  const path = kind === 'file' ? (existsSync(target) ? target : undefined) : findProgram(target, env);
  if (path) return { kind, name, state: 'found', path, version: isPath ? undefined : askVersion(path, env) };
  const remedy = install ?? (isPath ? `put it at ${target}` : howToGet(name));
  return { kind, name, state: isOptional && !isPath && configured === name ? 'absent' : 'missing', remedy };
}

function* wantsOf(plan: Plan | undefined, env: Environment): Generator<[Want, user: string]> {
  const own = (name: string): Want => ({ kind: 'program', name, here: '', env, isOptional: true });
  yield [own('git'), 'commits, --since and --against'];
  if (process.platform !== 'win32') yield [own(process.platform === 'linux' ? 'time' : 'gtime'), 'exact peak memory'];
  for (const trial of plan?.trials ?? []) {
    for (const requirement of trial.requirements)
      yield [
        { ...requirement, env: knownEnvironment(env, [trial.env, requirement.env]), isOptional: true },
        trial.experiment,
      ];
    for (const stage of [...trial.stages, ...(trial.reference ?? [])]) {
      const [here = ''] = Object.values(stage.origins);
      // An earlier step may build it, or a placeholder name it.
      const programs = (stage.contract.programs ?? []).filter(
        (name) => !/(?<!\$)\{/.test(name) && !(stage.sharedFolder && name.startsWith('.')),
      );
      for (const name of programs)
        yield [
          {
            kind: 'program',
            name,
            here: stage.origins.run ?? here,
            env: knownEnvironment(env, [trial.env, stage.env]),
            isOptional: wouldBeSkipped(trial, env),
          },
          trial.experiment,
        ];
    }
  }
}

export async function diagnose(plan: Plan | undefined, env: Environment, signal: AbortSignal): Promise<Diagnosis[]> {
  const found = new Map<string, Omit<Diagnosis, 'usedBy'> & { users: Set<string> }>();
  for (const [want, user] of wantsOf(plan, env)) {
    const key = JSON.stringify([want.kind, want.name, /[\\/]/.test(want.name) && want.here, want.env.PATH]);
    const diagnosis = found.get(key) ?? { ...examine(want), users: new Set() };
    if (diagnosis.state === 'absent' && !want.isOptional) diagnosis.state = 'missing';
    diagnosis.users.add(user);
    found.set(key, diagnosis);
  }
  const offline = { env: { ...env, TRUTHGATE_OFFLINE: '1' }, signal, timeoutMs: SETUP_TIMEOUT_MS };
  for await (const { trial, stage, identity, downloads, problem } of plan ? setUpStages(plan, offline) : []) {
    if (!problem && !identity?.version && !downloads) continue;
    const name = `${trial.experiment}/${stage.name}`;
    const version = identity?.version?.split('\n')[0] ?? (downloads && 'downloaded');
    const remedy = problem?.replace(/, and truthgate is offline;.*/, '; "truthgate setup" or a run downloads it');
    const state = !problem ? 'found' : remedy === problem ? 'missing' : 'absent';
    found.set(JSON.stringify([name, version, remedy]), {
      kind: 'setup',
      name,
      state,
      version,
      remedy,
      users: new Set([trial.experiment]),
    });
  }
  return Array.from(found.values(), ({ users, ...diagnosis }) => ({ ...diagnosis, usedBy: [...users] }));
}
