import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Context, Products } from '../../../core/component.js';
import { StageError } from '../../../core/errors.js';
import { expandVariables } from '../../../core/variables.js';
import { launchCommand } from '../../../execute/programs.js';
import { readText } from '../../../io/files.js';
import { withTemporaryFolder } from '../../../io/folders.js';
import { match } from '../../../io/glob.js';
import { hashText } from '../../../io/hash.js';
import { SAGE_RELEASE, type SageParameters } from './declarations.js';
import {
  crash,
  hasDecoys,
  hasRows,
  ignoredSettings,
  listenTo,
  noMatches,
  oneLine,
  readSettings,
  searchInputs,
  type Utterance,
  unreadable,
} from './engine.js';

/** The builds for Linux are static, so they need no particular C library. */
const ARCHIVES: Record<string, string> = {
  'linux-x64': 'x86_64-unknown-linux-musl.tar.gz',
  'linux-arm64': 'aarch64-unknown-linux-musl.tar.gz',
  'darwin-x64': 'x86_64-apple-darwin.tar.gz',
  'darwin-arm64': 'aarch64-apple-darwin.tar.gz',
  'win32-x64': 'x86_64-pc-windows-msvc.zip',
};
const NO_TELEMETRY = '--disable-telemetry-i-dont-want-to-improve-sage';
/** Sage takes these, but leaves them out of the settings that it reports. */
const UNREPORTED = ['output_directory', 'annotate_matches', 'score_type', '$schema'];

async function withSage<Result>(
  { executable, launcher, releases }: SageParameters,
  context: Context,
  work: (command: string[]) => Promise<Result>,
): Promise<Result> {
  const own = expandVariables(executable ?? '', context.env);
  if (own || launcher.length > 0) return work(launchCommand(own || 'sage', launcher, context));
  const platform = `${process.platform}-${process.arch}`;
  if (!ARCHIVES[platform])
    throw new StageError('requirement', `Sage has no release for ${platform}; build it, and give "executable"`);
  const url = `${releases.replace(/\/+$/, '')}/${SAGE_RELEASE}/sage-${SAGE_RELEASE}-${ARCHIVES[platform]}`;
  return withTemporaryFolder(async (folder) => {
    const [program] = await match('**/sage{,.exe}', await context.download({ url }, { folder, extract: true }));
    if (!program) throw new StageError('download', `${url}: there is no "sage" in it`);
    return work([program]);
  });
}

export async function setUp(parameters: SageParameters, context: Context): Promise<Record<string, string>> {
  const { text } = readSettings(parameters.settings, context);
  const said = await withSage(parameters, context, (command) =>
    context.spawn([...command, '--version'], { capture: true }),
  );
  // SageMath's program has the same name.
  const version = /^sage (\d\S*)/m.exec(said)?.[1];
  if (!version)
    throw new StageError('requirement', `this is not the search engine Sage; its version is "${oneLine(said)}"`);
  return { version, settingsSha256: hashText(text) };
}

function diagnose(utterance: Utterance, spectra: ReadonlyMap<string, number>): StageError | undefined {
  const { said, failure } = utterance;
  const complaint = /^Error: ([\s\S]*)/m.exec(said)?.[1] ?? /^\[\S+ +ERROR [^\]]*\] (?!- )(.*)/m.exec(said)?.[1];
  if (failure && complaint)
    return new StageError(
      /^Failed to build database/.test(complaint) ? 'format' : 'settings',
      `Sage: ${oneLine(complaint)}`,
    );
  for (const [path, count] of spectra) {
    const reports = said
      .split(`] - ${path}: `)
      .slice(1)
      .map((rest) => rest.split('\n')[0]);
    const read = Number(/^read (\d+)/.exec(reports[0] ?? '')?.[1]);
    if (read > 0 && read < count)
      return new StageError(
        'format',
        `Sage read only ${read} of the ${count} spectra in ${path}, which is damaged; copy or convert it again`,
      );
    const report = reports.find((line) => !/^read [1-9]/.test(line));
    if (report !== undefined)
      return unreadable('Sage', path, report.replace(/^read 0.*/, ''), { mzXML: 'it is mzXML; convert it to mzML' });
  }
  if (said.includes('contains profile data'))
    return new StageError('format', 'Sage needs centroided MS2 spectra; convert them with peak picking');
  const panic = /panicked at [^\n]*\n?.*/.exec(said)?.[0];
  // That crate holds its readers.
  const unread =
    panic?.includes('sage-cloudpath') && [...spectra.keys()].find((path) => !said.includes(`] - ${path}: `));
  if (unread) return unreadable('Sage', unread, panic ?? '', {});
  return failure && crash(utterance, 'Sage', panic);
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function keysMissingFrom(effective: unknown, given: unknown, prefix = ''): string[] {
  if (!isRecord(given) || !isRecord(effective)) return [];
  return Object.entries(given).flatMap(([key, value]) =>
    key in effective
      ? keysMissingFrom(effective[key], value, `${prefix}${key}.`)
      : UNREPORTED.includes(key)
        ? []
        : prefix + key,
  );
}

export async function run(parameters: SageParameters, context: Context): Promise<Products> {
  const { folder, env } = context;
  const given = readSettings(parameters.settings, context);
  const { spectra, fasta } = await searchInputs(context);
  const options = ['-f', fasta, '-o', folder, '--batch-size', String(parameters.batch_size), NO_TELEMETRY];
  const threads = env.RAYON_NUM_THREADS ?? env.TRUTHGATE_THREADS;
  // Only its trace tells how many spectra it read from each file.
  const variables = {
    SAGE_LOG: 'error,sage=trace',
    RUST_LOG_STYLE: 'never',
    RUST_BACKTRACE: '0',
    ...(threads && { RAYON_NUM_THREADS: threads }),
  };
  const utterance = await withSage(parameters, context, (command) =>
    listenTo([...command, given.path, ...spectra.keys(), ...options], context, { env: variables }),
  );
  const fault = diagnose(utterance, spectra);
  if (fault) throw fault;
  const [psms, quant, settings] = ['results.sage.tsv', 'lfq.tsv', 'results.json'].map((name) => join(folder, name));
  if (!existsSync(psms) || !existsSync(settings)) throw crash(utterance, 'Sage');
  if (!hasRows(psms, 1)) throw noMatches('Sage');
  const effective = JSON.parse(readText(settings));
  const { generate_decoys, decoy_tag } = effective.database;
  if (generate_decoys === false && !(await hasDecoys(fasta, decoy_tag)))
    throw new StageError(
      'settings',
      `"generate_decoys" is false and no protein has "${decoy_tag}" in its name, so Sage accepted every match`,
    );
  const warnings = ignoredSettings('Sage', keysMissingFrom(effective, JSON.parse(given.text)));
  const hasQuant = existsSync(quant);
  if (hasQuant && !hasRows(quant, 1))
    warnings.push('Sage quantified nothing; it needs MS1 scans, and over 100 peptides within 1%');
  return {
    outputs: { psms, settings, ...(hasQuant && { quant }) },
    warnings: warnings.length > 0 ? warnings : undefined,
  };
}
