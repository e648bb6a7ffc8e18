import { appendFileSync, readFileSync, rmSync } from 'node:fs';
import type { Context } from '../core/component.js';
import type { Costs } from '../core/metric.js';
import { quoteCommand } from './programs.js';
import { supervise } from './supervisor.js';

/** The part of a context that is plain data, and so can be sent to another process. */
export type Workplace = Pick<Context, 'inputs' | 'truth' | 'folder' | 'log' | 'origins' | 'seed'>;

export interface Services extends Pick<Context, 'env' | 'signal' | 'executor'> {
  /** Gets a line for each program that is spawned. */
  commandFile?: string;
  marker?: string;
  onCosts?(costs: Costs): void;
}

export function createContext(workplace: Workplace, { commandFile, marker, onCosts, ...services }: Services): Context {
  const { env, signal } = services;
  return {
    ...workplace,
    ...services,
    async spawn(argv, { cwd = workplace.folder, capture = false } = {}) {
      if (commandFile) appendFileSync(commandFile, `${quoteCommand(argv)}\n`);
      const log = capture ? `${workplace.log}.captured` : workplace.log;
      const { costs, error } = await supervise({ argv, cwd, env, log, signal, marker });
      onCosts?.(costs);
      const output = capture ? readFileSync(log, 'utf8') : '';
      if (capture) {
        appendFileSync(workplace.log, output);
        rmSync(log);
      }
      if (error) throw error;
      return output;
    },
  };
}
