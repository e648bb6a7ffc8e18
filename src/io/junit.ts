// Reads JUnit XML, as CTest, pytest, Surefire, gotestsum and GoogleTest write it.
import { statSync } from 'node:fs';
import { basename } from 'node:path';
import sax from 'sax';
import type { Entry } from '../core/entry.js';
import { InputError } from '../core/errors.js';
import { onUserPath, readText } from './files.js';

const MOST_BYTES = 256 << 20;
const MOST_DEPTH = 100;
const WITH_TEXT = ['failure', 'error', 'skipped', 'system-out', 'system-err'];

type Attributes = Record<string, string | undefined>;

interface Case {
  attributes: Attributes;
  /** Its direct children. */
  parts: { tag: string; message?: string; text: string }[];
}

function parseCases(path: string): { cases: Case[]; statedFaults: number } {
  if (onUserPath(path, () => statSync(path)).size > MOST_BYTES)
    throw new InputError(`${path}: a JUnit file may have at most ${MOST_BYTES >> 20} MiB`);
  const parser = sax.parser(true);
  const refuse = (why: string): never => {
    throw new InputError(`${path}:${parser.line + 1}: ${why}`);
  };
  const cases: Case[] = [];
  const open: { tag: string; attributes: Attributes; own?: Case; part?: Case['parts'][number] }[] = [];
  let [statedFaults, hasRoot] = [0, false];
  parser.onerror = ({ message }) => refuse(`this is not whole XML (${message.split('\n')[0]})`);
  parser.onopentag = (node) => {
    const [tag, attributes, parent] = [node.name, node.attributes as Attributes, open.at(-1)];
    const isSuite = /^testsuites?$/.test(tag);
    if (!parent && !isSuite) refuse(`this is <${tag}>, and not a JUnit report`);
    if (open.length > MOST_DEPTH) refuse(`it nests over ${MOST_DEPTH} deep`);
    hasRoot = true;
    if (isSuite) statedFaults += (Number(attributes.failures) || 0) + (Number(attributes.errors) || 0);
    const part = { tag, message: attributes.message, text: '' };
    const own = tag === 'testcase' ? { attributes, parts: [] } : undefined;
    if (own) cases.push(own);
    parent?.own?.parts.push(part);
    // A suite may break outside any of its cases.
    if (parent?.tag.startsWith('testsuite') && (tag === 'error' || tag === 'failure'))
      cases.push({ attributes: { name: parent.attributes.name }, parts: [part] });
    open.push({ tag, attributes, own, part: WITH_TEXT.includes(tag) ? part : undefined });
  };
  parser.onclosetag = () => open.pop();
  parser.ontext = parser.oncdata = (text) => {
    const { part } = open.at(-1) ?? {};
    if (part) part.text += text;
  };
  // Some writers escape control characters, which XML does not allow even so.
  parser
    .write(
      readText(path).replace(/&#(x0*1?[\da-f]|0*[12]?\d|0*3[01]);/gi, (whole) =>
        /^&#(x0*[9ad]|0*(9|10|13));/i.test(whole) ? whole : '',
      ),
    )
    .close();
  if (!hasRoot) refuse('it is empty');
  return { cases, statedFaults };
}

function toEntry({ attributes: { name = '(unnamed)', classname, time, status }, parts }: Case): Entry {
  const part = (...tags: string[]): Case['parts'][number] | undefined => parts.find(({ tag }) => tags.includes(tag));
  const [fault, skip] = [part('failure', 'error'), part('skipped')];
  // CTest writes a missing executable, a missing file and a failed fixture as skipped.
  const couldNotRun = status === 'notrun' && skip !== undefined && !/^(SKIP_|Disabled)/.test(skip.message ?? '');
  const isFailed = fault || couldNotRun || /^(fail|error)/i.test(status ?? '');
  const isSkipped = skip || /^(disabled|notrun|skip)/i.test(status ?? '');
  const seconds = Number(time?.replace(/,(?=\d{3}\.)/g, '').replace(',', '.') || Number.NaN);
  const { message, text } = fault ?? skip ?? {};
  return {
    name: classname && classname !== name ? `${classname}.${name}` : name,
    caseName: name,
    status: isFailed ? 'failed' : isSkipped ? 'skipped' : 'passed',
    seconds: Number.isFinite(seconds) ? seconds : undefined,
    message: (message || text)?.trim().split('\n')[0] || (status === 'disabled' ? status : undefined),
    isFlaky: part('flakyFailure', 'flakyError') && true,
    output: [part('system-out'), part('system-err'), ...parts.filter(({ tag }) => tag === 'failure' || tag === 'error')]
      .flatMap((each) => each?.text.trim() || [])
      .join('\n'),
  };
}

/** Counts the cases themselves, because the totals in the headers are often wrong. */
export function readJunit(path: string): Entry[] {
  const { cases, statedFaults } = parseCases(path);
  const entries: Entry[] = [];
  for (const each of cases) {
    const [entry, before] = [toEntry(each), entries.at(-1)];
    // pytest repeats a case that fails and then breaks in its teardown.
    if (before?.name === entry.name && before.status === 'failed' && each.parts.some(({ tag }) => tag === 'error'))
      before.output += `\n${entry.output}`;
    else entries.push(entry);
  }
  if (statedFaults > 0 && !entries.some(({ status }) => status === 'failed'))
    entries.push({
      name: basename(path),
      status: 'failed',
      message: 'its header counts failures that none of its cases shows',
    });
  return entries;
}
