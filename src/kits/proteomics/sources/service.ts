import type { Context } from '../../../core/component.js';
import type { Download } from '../../../core/download.js';
import { expandVariables } from '../../../core/variables.js';
import { readWholeText } from '../../../io/chunks.js';
import { withTemporaryFolder } from '../../../io/folders.js';

export function serviceBase(api: string, { env }: Context): string {
  return expandVariables(api, env).replace(/\/+$/, '');
}

/** An address that a server gave must not be able to ask for the value of a variable. */
export function literalUrl(url: string): string {
  return url.replaceAll('$', '%24');
}

export function readAnswer(download: Download, context: Context): Promise<string> {
  return withTemporaryFolder(async (folder) =>
    readWholeText(await context.download(download, { folder, name: 'answer' })),
  );
}
