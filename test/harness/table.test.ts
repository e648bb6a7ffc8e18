import { expect, test } from 'vitest';
import { catalogue } from '../support/workspace.js';

const TRUTH = 'id,mass\n1,10\n2,20\n3,0\n4,40\n';
const FOUND = 'id,mass\n1,11\n2,17\n3,0.5\n9,1\n1,10\n';

function scoring(found, truth = TRUTH, parameters = {}, more = {}) {
  const experiment = {
    id: 'a',
    dataset: { use: 'files', truth: { table: 'truth.csv' } },
    workflow: { use: 'files', inputs: { table: 'found.csv' } },
    scorers: [{ use: 'table', key: 'id', values: 'mass', ...parameters }],
  };
  return catalogue([{ ...experiment, ...more }], { 'experiments/truth.csv': truth, 'experiments/found.csv': found });
}
const score = async (...args) => (await scoring(...args).run()).results.a;

test.each([
  ['plain', FOUND],
  [
    "a spreadsheet's",
    '\ufeffResults;;\r\n\r\nMASS;Note;ID\r\n11;"a;b";1\r\n17;;2\r\n;;\r\n0,5;;3\r\n1;;9\r\n10;;1\r\n',
  ],
  ['multi-line', 'id,note,mass\n1,"two\n""lines""\n",11\n2, "a, b",17\n3,5",0.5\n9,,1\n1,,10\n'],
  ["R's", '"id" "mass"\n"1" 1 11\n"2" 2 17\n"3" 3 0.5\n"4" 9 1\n"5" 1 10\n'],
  ['Markdown', '| id | mass |\n|---|--:|\n| 1 | 11 |\n| 2 | 17 |\n| 3 | 0.5 |\n| 9 | 1 |\n| 1 | 10 |\n'],
  ["NumPy's", '# id mass\n1.0e+00 11\n2.0 1.7D1\n3.0 .5\n9.0 1\n1.0 10\n'],
])('a %s table gives the errors worked out by hand', async (_, found) => {
  expect((await score(found)).metrics).toMatchObject({
    recall: 3 / 4,
    precision: 3 / 5,
    'mass.mean_abs_error': 1.5,
    'mass.max_abs_error': 3,
    'mass.rms_error': expect.closeTo(Math.sqrt(10.25 / 3), 12),
    'mass.median_rel_error': 0.125,
    'mass.max_rel_error': 0.15,
    'mass.bias': -0.5,
  });
});

test('keys may be several, and numbers that are names stay apart', async () => {
  const truth = 'run,id\na,1.1\na,1.10\nb,1.1\nb,9007199254740993\n';
  expect(
    (await score('run,id\na,1.10\nb,9007199254740992\n', truth, { key: ['run', 'id'], values: [] })).metrics,
  ).toMatchObject({ recall: 0.25, precision: 0.5 });
});

test('what cannot be measured is unavailable, and never zero', async () => {
  const unavailable = { unavailable: expect.any(String) };
  expect((await score('id,mass\n')).metrics).toMatchObject({
    recall: 0,
    precision: unavailable,
    'mass.rms_error': unavailable,
  });
  expect((await score('id,mass\n1,10\n2,\n')).metrics['mass.max_abs_error'].unavailable).toContain(
    'line 3 of the results has no value',
  );
});

test.each([
  ['id,mas\n1,2\n', TRUTH, 'no header line names the column "mass"; did you mean "mas"?'],
  ['id,mass\n#1,2\n', TRUTH, 'found.csv:2: this could be a row or a comment'],
  ['id,mass\n1,heavy\n', TRUTH, 'found.csv:2: mass: "heavy" is not a number'],
  ['id,mass\n1,2,5\n', TRUTH, 'found.csv:2: this row has 3 values'],
  ['id,MASS,Mass\n1,2,5\n', TRUTH, 'two columns stand for "mass"'],
  [FOUND, `${TRUTH}2,1\n`, 'truth.csv:6: the key "2" is on line 3 too'],
])('%j is refused', async (found, truth, message) => {
  expect((await score(found, truth)).error).toMatchObject({
    class: 'input',
    message: expect.stringContaining(message),
  });
});

test('its controls trip fair gates', async () => {
  const gates = {
    recall: { min: 0.9 },
    precision: { min: 0.9 },
    'mass.max_rel_error': { max: 0.1 },
    'mass.bias': { min: -1, max: 1 },
  };
  for (const gate of Object.values(gates)) gate.because = 'b';
  expect(await scoring(TRUTH, TRUTH, {}, { gates }).cli(['audit'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('tripped a gate 5 times'),
  });
});

test('an accent matches however it is composed', async () => {
  expect((await score('id,mass\nbe\u0301ta,1\n', 'id,mass\nb\u00e9ta,1\n')).metrics.recall).toBe(1);
});
