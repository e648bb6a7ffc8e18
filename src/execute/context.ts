import { appendFileSync, readFileSync, rmSync } from 'node:fs';
import type { Context } from '../core/component.js';
import type { Download } from '../core/download.js';
import { StageError } from '../core/errors.js';
import type { CachedDownload } from '../download/downloads.js';
import { quoteCommand } from './programs.js';
import { type Ending, supervise } from './supervisor.js';

/** The part of a context that is plain data, and so can be sent to another process. */
export type Workplace = Pick<
  Context,
  'inputs' | 'truth' | 'reference' | 'folder' | 'log' | 'origins' | 'seed' | 'wantsFigures'
> & {
  /** Those that are in the stage's record and cache key. Default: any may be downloaded. */
  allowedUrls?: string[];
};

export interface Services extends Pick<Context, 'env' | 'signal' | 'executor'> {
  span?: Context['span'];
  /** Gets a line for each program that is spawned. */
  commandFile?: string;
  marker?: string;
  onEnding?(ending: Ending): void;
  onProgress?(text: string): void;
  onDownload?(download: Download): void;
}

export function createContext(
  workplace: Workplace,
  { commandFile, marker, onEnding, onProgress, onDownload, span, ...services }: Services,
): Context {
  const { env, signal } = services;
  const cached = async (download: Download): Promise<CachedDownload> => {
    if (workplace.allowedUrls?.includes(download.url) === false)
      throw new StageError(
        'download',
        'it downloads a file that is neither in its contract\'s "downloads" nor fetched by its "setup"',
      );
    onDownload?.(download);
    return new (await import('../download/downloads.js')).CachedDownload(download, { env, signal, onProgress });
  };
  return {
    ...workplace,
    ...services,
    span: span ?? (async (_, work) => work()),
    download: async (download, delivery) => (await cached(download)).deliver(delivery),
    fetch: async (download) => (await cached(download)).fetch(),
    forget: async (download) => (await cached(download)).forget(),
    async spawn(argv, { cwd = workplace.folder, capture = false, env: added } = {}) {
      if (commandFile) appendFileSync(commandFile, `${quoteCommand(argv)}\n`);
      const log = capture ? `${workplace.log}.captured` : workplace.log;
      const ending = await supervise({ argv, cwd, env: added ? { ...env, ...added } : env, log, signal, marker });
      onEnding?.(ending);
      const output = capture ? readFileSync(log, 'utf8') : '';
      if (capture) {
        appendFileSync(workplace.log, output);
        rmSync(log);
      }
      if (ending.error) throw ending.error;
      return output;
    },
  };
}
