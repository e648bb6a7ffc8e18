import { createHash } from 'node:crypto';
import { createReadStream, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as z from 'zod';
import type { Paths } from '../../../core/artifact.js';
import type { Context, Products } from '../../../core/component.js';
import type { Download } from '../../../core/download.js';
import { StageError } from '../../../core/errors.js';
import { suggest } from '../../../core/suggest.js';
import { withTemporaryFolder } from '../../../io/folders.js';
import type { PrideParameters } from './declarations.js';
import { literalUrl, readAnswer, serviceBase } from './service.js';

const listing = z.array(
  z.object({
    fileName: z.string(),
    fileSizeBytes: z.number().nullish(),
    checksum: z.string().nullish(),
    publicFileLocations: z.array(z.object({ value: z.string() })).nullish(),
  }),
);

interface ProjectFile {
  role: string;
  download: Download;
  listed: z.output<typeof listing>[number];
}

function parseListing(text: string): z.output<typeof listing> | undefined {
  try {
    return listing.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

async function findFiles(parameters: PrideParameters, context: Context): Promise<ProjectFile[]> {
  const { accession, api } = parameters;
  const request = { url: `${serviceBase(api, context)}/projects/${accession}/files/all`, serviceHeaders: [] };
  const files = parseListing(await readAnswer(request, context));
  const find = (role: string, { name, sha256 }: PrideParameters['spectra'][number]): ProjectFile => {
    if (!files)
      throw new StageError('download', `PRIDE's answer for ${accession} is no list of files; try again later`);
    if (files.length === 0)
      throw new StageError('download', `PRIDE lists no files for ${accession}, so it is unknown or private`);
    const listed = files.find(({ fileName }) => fileName === name);
    if (!listed)
      throw new StageError(
        'download',
        `${accession} has no file "${name}"${suggest(
          name,
          files.map(({ fileName }) => fileName),
        )}`,
      );
    // Its FTP server has the same paths over HTTPS.
    const url = listed.publicFileLocations
      ?.map(({ value }) => value.replace(/^ftp:(?=\/\/ftp\.pride\.ebi\.ac\.uk\/)/, 'https:'))
      .find((value) => /^https?:/.test(value));
    if (!url) throw new StageError('download', `PRIDE gives no web address for "${name}" of ${accession}`);
    return { role, listed, download: { url: literalUrl(url).replaceAll('#', '%23'), sha256 } };
  };
  try {
    return (['spectra', 'design', 'fasta'] as const).flatMap((role) =>
      [parameters[role] ?? []].flat().map((file) => find(role, file)),
    );
  } catch (error) {
    // The project may have changed by the next try.
    await context.forget(request);
    throw error;
  }
}

export async function setUp(parameters: PrideParameters, context: Context): Promise<Record<string, string>> {
  for (const { download } of await findFiles(parameters, context)) await context.fetch(download);
  return { accession: parameters.accession };
}

/** Where PRIDE lists a wrong size, its checksum is of something else too. Gives a warning if nothing vouches for the file. */
async function verify(path: string, { listed, download }: ProjectFile, context: Context): Promise<string | undefined> {
  const { fileName, fileSizeBytes, checksum } = listed;
  const { size } = statSync(path);
  if (download.sha256) return undefined;
  if (size !== (fileSizeBytes ?? size))
    return `PRIDE lists ${fileSizeBytes} bytes for ${fileName}, but sent ${size}; a "sha256" would pin it`;
  if (!checksum || !/^[\da-f]{40}$/i.test(checksum)) return undefined;
  const hash = createHash('sha1');
  for await (const chunk of createReadStream(path, { signal: context.signal })) hash.update(chunk);
  if (hash.digest('hex') === checksum.toLowerCase()) return undefined;
  await context.forget(download);
  throw new StageError(
    'download',
    `${fileName} does not have the checksum that PRIDE lists; try again, or give its "sha256"`,
  );
}

export async function run(parameters: PrideParameters, context: Context): Promise<Products> {
  const byRole: Record<string, string[]> = {};
  const warnings: string[] = [];
  for (const file of await findFiles(parameters, context)) {
    const { role, download, listed } = file;
    const [name, folder] = [listed.fileName, join(context.folder, role)];
    const extract = parameters.extract && /\.(gz|zip)$/i.test(name);
    const path = await context.download(download, { folder, name, extract });
    const warning = extract
      ? await withTemporaryFolder(async (other) =>
          verify(await context.download(download, { folder: other }), file, context),
        )
      : await verify(path, file, context);
    if (warning) warnings.push(warning);
    byRole[role] = [...(byRole[role] ?? []), path];
  }
  const toPaths = (paths: string[]): Paths =>
    paths.length === 1 ? paths[0] : Object.fromEntries(paths.map((path) => [basename(path), path]));
  const outputs = Object.fromEntries(Object.entries(byRole).map(([role, paths]) => [role, toPaths(paths)]));
  return { outputs, warnings: warnings.length > 0 ? warnings : undefined };
}
