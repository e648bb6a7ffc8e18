import { availableParallelism } from 'node:os';
import { setImmediate } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { schedule } from '../../src/run/scheduler.js';
import { catalogue, shell } from '../support/workspace.js';

const demand = fc.record({
  threads: fc.integer({ min: 1, max: 6 }),
  exclusive: fc.integer({ min: 0, max: 5 }).map((n) => n === 0),
  need: fc.option(fc.nat()),
  turns: fc.nat(4),
});

test('every trial runs once, after its needs, within the jobs and cores', async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(demand, { maxLength: 15 }), fc.integer({ min: 1, max: 4 }), async (demands, jobs) => {
      const cores = 4;
      const trials = demands.map((item, id) => ({
        ...item,
        id: `${id}`,
        needs: id > 0 && item.need !== null ? [`${item.need % id}`] : [],
      }));
      const [running, done] = [new Set(), []];
      await schedule(trials, { jobs, cores }, new AbortController().signal, async (trial) => {
        running.add(trial);
        expect(done).toEqual(expect.arrayContaining(trial.needs));
        expect(running.size).toBeLessThanOrEqual(jobs);
        if (running.size > 1) {
          expect([...running].some((other) => other.exclusive)).toBe(false);
          expect([...running].reduce((sum, other) => sum + other.threads, 0)).toBeLessThanOrEqual(cores);
        }
        for (let turn = 0; turn <= trial.turns; turn++) await setImmediate();
        running.delete(trial);
        done.push(trial.id);
      });
      expect(jobs === 1 ? done : done.toSorted((a, b) => a - b)).toEqual(trials.map(({ id }) => id));
    }),
  );
});

test.runIf(availableParallelism() > 1)('--jobs really runs experiments side by side', async () => {
  const meet = (own, other) => ({
    id: own,
    timeout: 30,
    workflow: shell(`touch {here}/${own}; until [ -e {here}/${other} ]; do sleep 0.02; done`),
  });
  expect((await catalogue([meet('a', 'b'), meet('b', 'a')]).run(['--jobs', '2'])).code).toBe(0);
});
