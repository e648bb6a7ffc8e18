import { isFault, nothingRan, tallyEntries } from '../core/entry.js';
import { InputError } from '../core/errors.js';
import { match } from '../io/glob.js';
import { readJunit } from '../io/junit.js';
import { EXIT, printResult } from './terminal.js';

export async function junit(patterns: string[], { json }: { json?: boolean }): Promise<number> {
  const paths = new Set<string>();
  for (const pattern of patterns) {
    const found = await match(pattern, process.cwd());
    if (found.length === 0) throw new InputError(`${pattern}: no such file`);
    for (const path of found) paths.add(path);
  }
  const entries = [...paths].flatMap(readJunit);
  const metrics = tallyEntries(entries);
  const failures = entries.filter(isFault).map(({ name, message }) => ({ name, message }));
  const status = failures.length > 0 || nothingRan(entries) ? 'failed' : 'passed';
  printResult(json, { status, metrics, outputs: {}, failures }, () => {
    const tally = Object.entries(metrics)
      .map(([outcome, number]) => `${number} ${outcome}`)
      .join(', ');
    const lines = failures.map(({ name, message = 'it failed' }) => `${name}: ${message}`);
    return [...lines, `${status.toUpperCase()}: ${tally}${nothingRan(entries) ? ' (nothing ran)' : ''}`, ''].join('\n');
  });
  return status === 'passed' ? EXIT.success : EXIT.failed;
}
