import * as z from 'zod';
import type { Download } from '../../core/download.js';
import { durationSeconds, oneOrMany, plainName, sha256 } from '../../core/schemas.js';
import { byteSize } from '../../core/size.js';

const address = z
  .string()
  .regex(/^(https?:\/\/|\$\{)/i, 'give an http or https address; for a local file, use "files"');

const described = z
  .strictObject({
    url: address,
    sha256: sha256.optional(),
    name: z
      .string()
      .regex(/^[^./\\][^/\\]*$/, 'give a file name without a folder')
      .optional(),
    extract: z.boolean().optional(),
    pick: oneOrMany(z.string().min(1)).optional(),
    max_size: byteSize.optional(),
  })
  .refine(
    ({ url, name = url.replace(/[?#].*/, ''), pick, extract = pick }) =>
      !extract || /(\.(t?gz|zip|tar)|\})$/i.test(name),
    'only .gz, .zip, .tar and .tgz can be extracted; if it is one, give such a "name"',
  );

export type RemoteFile = z.output<typeof described>;

const roles = z
  .record(plainName, oneOrMany(z.union([address.transform((url): RemoteFile => ({ url })), described])))
  .default({});

export const urlParameters = z.strictObject({
  inputs: roles.describe('by role: an address, a map with url, or a list of them'),
  truth: roles.describe('the same for truth'),
  stall_timeout: durationSeconds
    .optional()
    .describe('how long a server may stay silent before the next attempt (default: 60s)'),
});

export type UrlParameters = z.output<typeof urlParameters>;

export function toDownload({ url, sha256 }: RemoteFile, { stall_timeout }: UrlParameters): Download {
  return { url, sha256, stallSeconds: stall_timeout };
}
