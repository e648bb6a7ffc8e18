import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Context, Products } from '../../../core/component.js';
import type { Download } from '../../../core/download.js';
import { StageError } from '../../../core/errors.js';
import type { UniprotParameters } from './declarations.js';
import { literalUrl, readAnswer, serviceBase } from './service.js';

const HEADERS = ['link', 'x-uniprot-release', 'x-uniprot-release-date', 'x-total-results'];
/** The most that the service allows. */
const PAGE_SIZE = 500;
const MOST_ENTRIES = 1_000_000;

interface Answer {
  fasta: string;
  proteins: number;
  release: string;
  releaseDate: string;
}

async function collect(
  { query, isoforms, api }: UniprotParameters,
  context: Context,
  pages: Download[],
): Promise<Answer> {
  const search = new URLSearchParams({
    query,
    format: 'fasta',
    size: String(PAGE_SIZE),
    ...(isoforms && { includeIsoform: 'true' }),
  });
  const first = `${serviceBase(api, context)}/search?${search}`;
  const texts: string[] = [];
  const releases = new Set<string>();
  let [total, releaseDate] = [0, ''];
  for (let url: string | undefined = first; url; ) {
    const page = { url, serviceHeaders: HEADERS };
    pages.push(page);
    const { headers = {} } = await context.fetch(page);
    releases.add(headers['x-uniprot-release'] ?? 'unstated');
    [total, releaseDate] = [Number(headers['x-total-results'] ?? 0), headers['x-uniprot-release-date'] ?? 'unstated'];
    if (total > MOST_ENTRIES)
      throw new StageError(
        'settings',
        `the query matches ${total} entries, and the limit is ${MOST_ENTRIES}; narrow it`,
      );
    texts.push((await readAnswer(page, context)).replace(/[^\n]$/, '$&\n'));
    // The address may hold commas, so the header cannot be split at them.
    const next = /<([^>]*)>\s*;\s*rel="?next/.exec(headers.link ?? '')?.[1];
    url = next && literalUrl(new URL(next, first).href);
    if (url && (new URL(url).origin !== new URL(first).origin || pages.some((earlier) => earlier.url === url)))
      throw new StageError('download', "UniProt's next page is on another server, or is one that came before");
  }
  const fasta = texts.join('');
  const proteins = fasta.match(/^>/gm)?.length ?? 0;
  if (releases.size > 1)
    throw new StageError('download', `UniProt changed between pages (${[...releases].join(', ')}); run again`);
  if (proteins < total) throw new StageError('download', `UniProt sent ${proteins} of ${total} entries; run again`);
  if (proteins === 0) throw new StageError('empty', `no UniProt entry matches "${query}"`);
  return { fasta, proteins, release: [...releases][0], releaseDate };
}

/** The pages stay cached, so that later runs search the same release, unless they are wrong as a whole. */
async function ask(parameters: UniprotParameters, context: Context): Promise<Answer> {
  const pages: Download[] = [];
  const answer = await collect(parameters, context, pages).catch(async (error) => {
    if (error.errorClass !== 'requirement' && !context.signal.aborted)
      for (const page of pages) await context.forget(page);
    throw error;
  });
  const { release = answer.release } = parameters;
  if (release === answer.release) return answer;
  throw new StageError(
    'download',
    `this is UniProt's release ${answer.release}, not ${release}; "truthgate cache clear" gets the current one, and older ones are only kept as whole files`,
  );
}

export async function setUp(parameters: UniprotParameters, context: Context): Promise<Record<string, string>> {
  const { release, releaseDate } = await ask(parameters, context);
  return { release, releaseDate };
}

export async function run(parameters: UniprotParameters, context: Context): Promise<Products> {
  const { fasta, proteins, release } = await ask(parameters, context);
  const path = join(context.folder, `uniprot-${release.replace(/\W/g, '')}.fasta`);
  writeFileSync(path, fasta);
  return { outputs: { fasta: path }, metrics: { proteins } };
}
