// What a night needs of its machine, and what it records of it.
import { existsSync, statfsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { toFailure } from '../core/errors.js';
import type { Environment } from '../core/variables.js';
import { formatBytes } from '../core/words.js';
import { findProgram } from '../execute/programs.js';
import { readText } from '../io/files.js';
import { askVersion, howToGet } from '../run/doctor.js';
import { type Config, resolvePath } from './config.js';

/** Below this even the records of a failure might not fit. */
const LEAST_DISK_BYTES = 100 << 20;

/** Git, those that the file requires, and those on PATH that the build and the unconditional tiers start. */
function programsOf({ requires, build, tiers }: Config): string[] {
  const needsCTest = tiers.some((tier) => (tier.ctest || tier.repeat) && !tier.if && !tier.report_only);
  const [first] = build[0] ?? [];
  return [
    ...new Set([
      'git',
      ...requires.programs,
      ...(first && /^[\w.+-]+$/.test(first) ? [first] : []),
      ...(needsCTest ? ['ctest'] : []),
    ]),
  ];
}

/** Everything that is wrong, so that one visit mends it all. */
export function checkMachine(config: Config, env: Environment): { faults: string[]; versions: Record<string, string> } {
  const { requires, archive, workspace, here } = config;
  const faults: string[] = [];
  const versions: Record<string, string> = {};
  const neededBytes = requires.disk ?? LEAST_DISK_BYTES;
  for (const folder of [workspace, archive]) {
    const { bavail, bsize } = statfsSync(folder);
    if (bavail * bsize < neededBytes)
      faults.push(`${folder} has ${formatBytes(bavail * bsize)} of disk free, and needs ${formatBytes(neededBytes)}`);
  }
  for (const name of programsOf(config)) {
    const path = findProgram(name, env);
    if (path) versions[name] = askVersion(path, env) ?? path;
    else faults.push(`the program ${name} is not on PATH; ${howToGet(name)}`);
  }
  for (const name of requires.variables) if (!config.env[name]) faults.push(`the variable ${name} is not set`);
  for (const file of requires.files) {
    try {
      if (!existsSync(resolvePath(file, here, config.env))) faults.push(`${file} is missing`);
    } catch (error) {
      faults.push(toFailure(error).message);
    }
  }
  return { faults, versions };
}

/** From CMake's cache: the compilers that it chose, their flags, and the project's own switches. */
export function describeCMakeBuild(
  folder: string,
  env: Environment,
): { versions: Record<string, string>; options: Record<string, string> } {
  const path = join(folder, 'CMakeCache.txt');
  const cache = Array.from(
    (existsSync(path) ? readText(path) : '').matchAll(/^([\w.-]+):(\w+)=(.+)$/gm),
    ([, name, type, value]) => ({ name, type, value }),
  );
  const buildType = cache.find(({ name }) => name === 'CMAKE_BUILD_TYPE')?.value.toUpperCase();
  const isOfNote = ({ name, type }: (typeof cache)[number]): boolean =>
    name.startsWith('CMAKE_')
      ? new RegExp(
          `^CMAKE_(BUILD_TYPE|GENERATOR|[A-Za-z]+_COMPILER|\\w+_FLAGS(_${buildType?.replace(/\W/g, '')})?)$`,
        ).test(name)
      : ['BOOL', 'STRING', 'UNINITIALIZED'].includes(type);
  const compilers = cache.filter(({ name }) => /^CMAKE_[A-Za-z]+_COMPILER$/.test(name));
  return {
    versions: Object.fromEntries(
      compilers.map(({ name, value }) => [`${name.split('_')[1]} compiler`, askVersion(value, env) ?? basename(value)]),
    ),
    options: Object.fromEntries(cache.filter(isOfNote).map(({ name, value }) => [name, value])),
  };
}
