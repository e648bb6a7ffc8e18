import { copyFileSync, existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Context, Products } from '../../../core/component.js';
import { StageError } from '../../../core/errors.js';
import { findProgram, launchCommand } from '../../../execute/programs.js';
import { isGzip } from '../../../io/chunks.js';
import { readText } from '../../../io/files.js';
import { hashText } from '../../../io/hash.js';
import { bareRunName } from '../formats/runs.js';
import type { CometParameters } from './declarations.js';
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

const NAMES = ['comet-ms', 'comet', 'comet.exe', 'comet.linux.exe', 'comet.macos.exe'];
/** A banner, and the names of the columns. */
const HEADER_LINES = 2;
const EXPLANATIONS = {
  mzML: 'it has no index; put proteomics/index before this step',
  gzip: 'of packed files it takes only mzML and mzXML with an index; unpack it, or put proteomics/index before this step',
  Bruker: "it is in Bruker's own format; convert it to mzML",
};

function commandOf({ executable, launcher }: CometParameters, context: Context): string[] {
  const found = launcher.length > 0 ? 'comet' : NAMES.find((name) => findProgram(name, context.env));
  const name = executable ?? found;
  if (!name)
    throw new StageError(
      'requirement',
      'Comet is not on PATH; install it (Debian calls it comet-ms), or give "executable"',
    );
  return launchCommand(name, launcher, context);
}

export async function setUp(parameters: CometParameters, context: Context): Promise<Record<string, string>> {
  const { text } = readSettings(parameters.settings, context);
  // It has no option for its version, but starts its template of settings with it.
  await context.spawn([...commandOf(parameters, context), '-p']);
  const template = join(context.folder, 'comet.params.new');
  const version = existsSync(template) && /^# comet_version (.*)/.exec(readText(template))?.[1];
  if (!version)
    throw new StageError('requirement', 'this is not the search engine Comet; give its path as "executable"');
  rmSync(template);
  return { version: version.trim(), settingsSha256: hashText(text) };
}

function settingOf(text: string, name: string): string {
  return [...text.matchAll(new RegExp(`^[ \\t]*${name}[ \\t]*=([^#\\n]*)`, 'gm'))].at(-1)?.[1].trim() ?? '';
}

function diagnose(utterance: Utterance, path: string): StageError | undefined {
  const { said, failure } = utterance;
  const complaint =
    /The comet\.params file is from.*|^ *Error - (?!cannot read database).*(param|enzyme|mod).*|outdated params.*/im.exec(
      said,
    )?.[0];
  if (complaint) return new StageError('settings', `Comet: ${oneLine(complaint)}; "-p" writes its current template`);
  if (/no spectra searched|Failure reading input/.test(said))
    return unreadable('Comet', path, /Load spectra:(?! Warning)(.*)/.exec(said)?.[1] ?? '', EXPLANATIONS);
  const damage = /parseOffset.*|Syntax error parsing XML.*/.exec(said)?.[0];
  if (damage)
    return unreadable('Comet', path, damage, {
      'indexed mzML': 'it is damaged, or its index is stale; proteomics/index makes a new one',
    });
  // It stops without a word at a file whose extension it does not know.
  if (failure?.errorClass === 'exit' && !/Search start|Error/i.test(said))
    return unreadable('Comet', path, '', EXPLANATIONS);
  return failure && crash(utterance, 'Comet');
}

export async function run(parameters: CometParameters, context: Context): Promise<Products> {
  const given = readSettings(parameters.settings, context);
  if (settingOf(given.text, 'output_txtfile') !== '1')
    throw new StageError('settings', `${given.path}: set "output_txtfile = 1", since that is the table that is scored`);
  const { spectra, fasta } = await searchInputs(context);
  if (isGzip(fasta)) throw new StageError('format', `${fasta}: Comet cannot read a packed database; unpack it`);
  const settings = join(context.folder, 'comet.params');
  copyFileSync(given.path, settings);
  mkdirSync(join(context.folder, 'psms'));
  const psms: Record<string, string> = {};
  const unknown = new Set<string>();
  for (const path of spectra.keys()) {
    const name = bareRunName(path);
    const utterance = await listenTo(
      [...commandOf(parameters, context), '-Pcomet.params', `-D${fasta}`, `-N${name}.comet`, path],
      context,
    );
    const fault = diagnose(utterance, path);
    if (fault) throw fault;
    const written = join(context.folder, `${name}.comet${settingOf(given.text, 'output_suffix')}.txt`);
    if (!existsSync(written)) throw crash(utterance, 'Comet');
    // The scorers take the run from the file's name.
    psms[name] = join(context.folder, 'psms', `${name}.txt`);
    renameSync(written, psms[name]);
    for (const [, key] of utterance.said.matchAll(/invalid parameter found: (\w+)/g)) unknown.add(key);
  }
  const unmatched = Object.keys(psms).filter((name) => !hasRows(psms[name], HEADER_LINES));
  if (unmatched.length === spectra.size) throw noMatches('Comet');
  const warnings = [
    ...ignoredSettings('Comet', [...unknown]),
    ...unmatched.map((name) => `Comet matched no spectrum of ${name}`),
  ];
  if (
    Number(settingOf(given.text, 'decoy_search')) > 0 &&
    (await hasDecoys(fasta, settingOf(given.text, 'decoy_prefix') || 'DECOY_'))
  )
    warnings.push('the database has decoys and Comet made more, so q-values are too high; set "decoy_search = 0"');
  return { outputs: { psms, settings }, warnings: warnings.length > 0 ? warnings : undefined };
}
