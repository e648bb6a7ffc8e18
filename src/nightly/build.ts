import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { toFailure } from '../core/errors.js';
import { logTail } from '../io/log.js';
import { BUILD_TIER, type TierResult, WHOLE_TIER } from '../records/night.js';
import { overlay } from '../run/environment.js';
import type { Config } from './config.js';
import { withoutSecrets } from './secrets.js';
import type { Station } from './station.js';
import { runCommands } from './tiers/command.js';
import type { Workspace } from './workspace.js';

/** The station of a whole night, or of one commit of a bisection. */
export function stationOf(config: Config, folder: string, signal: AbortSignal): Station {
  const declared = overlay(config.env, config.variables);
  const env = {
    ...withoutSecrets(config),
    ...Object.fromEntries(Object.keys(config.variables).map((name) => [name, declared[name]])),
  };
  return { folder, cwd: config.checkout, env, signal };
}

/** Builds a commit in a new checkout. */
export async function buildCommit(
  commit: string,
  workspace: Workspace,
  config: Config,
  base: Station,
): Promise<TierResult> {
  await workspace.checkOut(commit, base.signal);
  const startMs = performance.now();
  const folder = join(base.folder, BUILD_TIER);
  const error = await runCommands(config.build, { ...base, folder });
  const log = join(folder, 'log.txt');
  const logged = existsSync(log) && { log: join(BUILD_TIER, 'log.txt'), logTail: error ? logTail(log) : undefined };
  const seconds = (performance.now() - startMs) / 1000;
  return {
    name: BUILD_TIER,
    isGate: true,
    whole: {
      name: WHOLE_TIER,
      status: error ? 'failed' : 'passed',
      message: error ? toFailure(error).message : undefined,
      seconds,
      ...logged,
    },
    entries: [],
  };
}
