import fc from 'fast-check';
import { median, medianAbsoluteDeviation } from 'simple-statistics';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { mergeIntoYaml } from '../../src/catalogue/edit.js';
import { checkSeeds } from '../../src/core/gate.js';
import { proposeFloor } from '../../src/floors/rule.js';
import { seededUniform } from '../../src/numerics/random.js';

const propose = (values, more = {}, outOf = undefined) =>
  proposeFloor({ sense: 'min', readings: values.map((value) => ({ value, outOf })), controls: [], trait: {}, ...more });
const times = (count, make) => Array.from({ length: count }, make);

test('a floor obeys all three parts of the rule, and an upper bound mirrors a lower one', () =>
  fc.assert(
    fc.property(
      fc.array(fc.integer({ min: 900, max: 1100 }), { minLength: 5, maxLength: 30 }),
      fc.integer({ min: 0, max: 1000 }),
      (counts, low) => {
        const [values, control] = [counts.map((count) => count / 7), low / 7];
        const s = 1.4826 * medianAbsoluteDeviation(values);
        const highest = Math.min(Math.min(...values) - s, median(values) - 3 * s);
        const { floor } = propose(values, { controls: [{ name: 'c', value: control }] });
        if (control + 3 * s > highest + 1e-9) expect(floor).toBeUndefined();
        if (floor !== undefined) {
          expect(floor).toBeLessThanOrEqual(highest + 1e-9);
          expect(floor).toBeLessThan(Math.min(...values));
          expect(floor).toBeGreaterThanOrEqual(control + 3 * s - 1e-9);
        }
        const mirrored = propose(
          values.map((value) => -value),
          { sense: 'max', controls: [{ name: 'c', value: -control }] },
        );
        expect(mirrored.floor).toBe(floor && -floor);
      },
    ),
    { numRuns: 300 },
  ));

test('the rule on a worked case', () => {
  // The median is 10, s is 1.4826, and median - 3s = 5.5522 is below worst - s.
  expect(propose([8.5, 9, 10, 11, 11.5])).toMatchObject({ floor: 5.5, median: 10, worst: 8.5, spread: 1.4826 });
  expect(propose([8.5, 9, 10, 11, 11.5], { controls: [{ name: 'c', value: 1.1 }] }).floor).toBe(5.55);
  expect(propose([8.5, 9, 10, 11, 11.5], { controls: [{ name: 'c', value: 1.2 }] }).obstacle).toContain(
    'the control c',
  );
});

test('a proportion that never missed keeps a margin of at least one count', () => {
  const perfect = times(20, () => 1);
  // No miss in 1,000 bounds the rate at 0.003; at that rate, over 2 misses in 50 have a chance of 0.0005.
  expect(propose(perfect, {}, 50).floor).toBe(0.96);
  expect(
    propose(
      times(20, () => 0),
      { sense: 'max' },
      50,
    ).floor,
  ).toBe(0.04);
  // Of an unknown number, each seed is one trial: 0.05^(1/20).
  expect(propose(perfect).floor).toBe(0.86);
  expect(propose(perfect, {}, 1).obstacle).toContain('nothing could fail');
  expect(
    propose(
      times(20, () => 0),
      { sense: 'max' },
    ).obstacle,
  ).toContain('no scale');
  expect(
    propose(
      times(20, (_, seed) => +(seed === 3)),
      { sense: 'max' },
    ).floor,
  ).toBe(2);
});

test.each([
  [
    'a normal metric',
    undefined,
    (uniform) => 100 + Math.sqrt(-2 * Math.log(1 - uniform(0, 1))) * Math.cos(uniform(0, 2 * Math.PI)),
  ],
  ['a proportion near 1', 40, (uniform) => times(40, () => uniform(0, 1) > 0.01).filter(Boolean).length / 40],
])('the stated false-alarm rate of %s is near the true one, which is under 1%%', (_, outOf, draw) => {
  const uniform = seededUniform(1, 'alarms');
  const fresh = times(20_000, () => draw(uniform));
  const floors = times(300, () =>
    propose(
      times(20, () => draw(uniform)),
      {},
      outOf,
    ),
  );
  const stated = floors.reduce((sum, { falseAlarms }) => sum + falseAlarms.rate, 0) / floors.length;
  const real =
    floors.reduce((sum, { floor }) => sum + fresh.filter((value) => value < floor).length, 0) /
    floors.length /
    fresh.length;
  expect(real).toBeLessThan(0.01);
  expect(stated).toBeGreaterThan(0.6 * real);
  expect(stated).toBeLessThan(0.02);
});

test('a gate over seeds passes exactly when enough of them meet it', () =>
  fc.assert(
    fc.property(
      fc.array(fc.option(fc.integer({ min: 0, max: 9 }), { nil: undefined }), { minLength: 1, maxLength: 9 }),
      fc.nat(),
      fc.boolean(),
      (values, pick, isMin) => {
        const bound = { metric: 'x', sense: isMin ? 'min' : 'max', floor: 5 };
        const meeting = values.filter((value) => (isMin ? value >= 5 : value <= 5)).length;
        const over = 1 + (pick % values.length);
        expect(checkSeeds({ ...bound, over }, values)).toMatchObject({ passed: meeting >= over, seeds: { meeting } });
        expect(checkSeeds({ ...bound, over: 'worst' }, values).passed).toBe(meeting === values.length);
        if (!values.includes(undefined))
          expect(checkSeeds({ ...bound, over: 'median' }, values).value).toBe(median(values));
      },
    ),
    { numRuns: 300 },
  ));

test.each([
  'a:\n  b: {x: 1} # one\n  c: 2 # two\n',
  'a: # one\n  b:\n    x: 1\n    why: >-\n      long\n      text\n  # two\n  c: 2\n',
  'a: {c: 2, b: {x: 1,},} # one\n# two',
  '# one\r\na:\r\n  c: 2 # two\r\n',
  'a:\n  b: # one\n  c: 2 # two',
  '\ufeff# one\na:\n  c: 2\n  b: {}\n# two\n',
])('merging into %j keeps its comments and its other values', (text) => {
  const value = { x: 0.5, why: 'a: "b", {c} #d', list: [{ y: 1 }] };
  const edited = mergeIntoYaml(text, ['a', 'b'], value);
  expect(parse(edited)).toEqual({ a: { b: value, c: 2 } });
  expect(edited).toMatch(/# one.*# two/s);
  if (text.includes('\r')) expect(edited).not.toMatch(/[^\r]\n/);
});

test('a metric that does not vary keeps 1%, and rounding error is neither spread nor scale', () => {
  expect(propose([0.3, 0.3, 0.1 + 0.2, 0.3, 0.3]).floor).toBe(0.297);
  expect(propose(times(5, () => 2)).floor).toBe(1.98);
  expect(
    propose(
      times(5, () => 1.1e-16),
      { sense: 'max' },
    ).obstacle,
  ).toContain('no scale');
});
