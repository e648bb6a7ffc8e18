import { expect, test } from 'vitest';
import { readMetricsTable } from '../../src/io/metrics-table.js';
import { Readings } from '../../src/io/readings.js';
import { readMetricsJson } from '../../src/kits/generic/formats/metrics-json.js';
import { catalogue, shell } from '../support/workspace.js';

function read(reader, text) {
  const readings = new Readings();
  reader(text, 'm', readings);
  return { metrics: Object.fromEntries(readings.metrics), verdicts: readings.checks.map((check) => check.passed) };
}

test.each([
  'a 0.5\nb -2',
  'a\t0.5\r\n\r\nb\t-2\r\n',
  'a,0.5\nb, -2\n,\n',
  'a;0,5\nb;-2',
  'a 0,5\nb -2',
  '  a   5.0D-01\n# a comment\n  b  -2.',
  'a = .5\nb: -2e0',
  'a=0.5\nb=-2',
  'Results of the run\n\nValue;Name\n0.5;a\n-2;b',
  '"metric","value","note"\n"a","0.5","x, y"\n"b","-2",""',
  '# name value floor pass sense\na 0.5 NA NA report\nb -2 - - -',
])('%j reads like the clean table', (text) => {
  expect(read(readMetricsTable, text)).toEqual({ metrics: { a: 0.5, b: -2 }, verdicts: [] });
});

test.each([
  ['a 1 2 F', [false]],
  ['a 1 2 PASS', [true]],
  ['metric,value,threshold,result\na,5,1,FAIL', [false]],
  ['a 1 2 true min', [false]],
  ['a 3 2 no min', [false]],
  ['a NaN 2 yes', [false]],
  ['a 1 0 1 min\na 1 2 1 max', [true, true]],
])("the program's own verdict in %j is kept", (text, verdicts) => {
  expect(read(readMetricsTable, text).verdicts).toEqual(verdicts);
});

test.each([
  ['a 1,234', 'decimals or thousands'],
  ['a,0,5', 'a floor needs'],
  ['name value min max\na 5 0 1', 'unknown column "min"'],
  ['a fast', 'not a number'],
  ['a', 'expected "name value"'],
  ['a 1 2 maybe', 'true or false'],
  ['a 1 0 1 min\na 2 3 1 max', 'given twice'],
  ['a 1 0 1 min\na 1 0 1 min', 'given twice'],
  ['a 1 2 F\nname value\nb 1', 'above the header'],
  ['=cmd() 1', 'cannot name a metric'],
])('%j is refused with its line', (text, message) => {
  expect(() => read(readMetricsTable, text)).toThrow(new RegExp(`^m:\\d: .*${message}`));
});

test('JSON gives nested names, and neither drops a repeat nor accepts a torn file', () => {
  const { metrics } = read(
    readMetricsJson,
    '{\n\t"a": {"b": 1e-3}, "c": NaN, "d": null, "e": "text", "f": true, "g": "2.5"}',
  );
  const none = { unavailable: 'the program gave no number' };
  expect(metrics).toEqual({ 'a.b': 0.001, c: none, d: none, f: 1, g: 2.5 });
  expect(read(readMetricsJson, '{"metrics": {"a": 1}, "version": 2}').metrics).toEqual({ a: 1 });
  expect(() => read(readMetricsJson, '{"a": 1, "a": 2}')).toThrow('given twice');
  expect(() => read(readMetricsJson, '{"a": 1, "b": 2')).toThrow('not valid JSON');
});

test('patterns read the output, and a second match must be chosen between', async () => {
  const solver = (pattern) =>
    shell('echo residual 0.5; echo residual 0.25 >&2', { metrics: { patterns: { r: pattern } } });
  const { results } = await catalogue([
    { id: 'last', workflow: solver({ pattern: 'residual (\\S+)', take: 'last' }) },
    { id: 'twice', workflow: solver('residual (\\S+)') },
    { id: 'never', workflow: solver('error (\\S+)') },
  ]).run();
  expect(results.last.metrics.r).toBe(0.25);
  expect(results.twice.error.message).toContain('given twice');
  expect(results.never.error.message).toContain('no line matches');
});
