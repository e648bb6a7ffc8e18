import { buildSync } from 'esbuild';
import { describe, expect, test, vi } from 'vitest';
import { runRound } from '../../src/core/task.js';
import { inlineExecutor } from '../../src/execute/inline.js';
import { ThreadExecutor } from '../../src/execute/threads.js';
import { sources } from '../support/tasks.js';
import { ROOT, workspace } from '../support/workspace.js';

const workerFile = workspace().path('worker.mjs');
const contents = `import { parentPort } from 'node:worker_threads';
  import { serveTasks } from './src/execute/threads.js';
  import { sources } from './test/support/tasks.js';
  serveTasks(sources, parentPort);`;
buildSync({
  stdin: { contents, resolveDir: ROOT },
  bundle: true,
  platform: 'node',
  format: 'esm',
  outfile: workerFile,
});

const onThreads = (signal, file = workerFile) =>
  new ThreadExecutor(sources, { workerFile: file, threads: 3, signal, worthwhileMs: 0 });
const squares = (values) =>
  values.map((value) => ({
    module: 'test',
    name: 'square',
    memoryBytes: 10,
    input: { value, busyMs: Math.abs(value * 7) % 11 },
  }));
const upTo = (count) => Array.from({ length: count }, (_, value) => value);

async function using(executor, work) {
  try {
    return await work(executor);
  } finally {
    await executor.close();
  }
}

describe.each([
  ['inline', (signal) => inlineExecutor(sources, { signal })],
  ['threads', onThreads],
])('the %s executor', (_, create) => {
  test('yields results in task order, round after round', () =>
    using(create(), async (executor) => {
      for (const count of [60, 0, 1, 30]) {
        const results = await runRound(executor, squares(upTo(count)));
        expect(results.map(({ square }) => square)).toEqual(upTo(count).map((value) => value * value));
      }
    }));

  test('throws the first error in task order, and can be used again', () =>
    using(create(), async (executor) => {
      await expect(runRound(executor, squares([...upTo(50), -3, -11]))).rejects.toThrow('negative: -3');
      await expect(runRound(executor, [{ module: 'test', name: 'cube', memoryBytes: 1 }])).rejects.toThrow(
        'no task "cube"',
      );
      expect(await runRound(executor, squares([3]))).toMatchObject([{ square: 9 }]);
    }));

  test('stops when cancelled', async () => {
    const controller = new AbortController();
    let results = 0;
    const work = using(create(controller.signal), async (executor) => {
      for await (const _ of executor.map(squares(upTo(500))))
        if (++results === 3) controller.abort(new Error('enough'));
    });
    await expect(work).rejects.toThrow('enough');
    expect(results).toBe(3);
  });
});

test('workers share the work with the calling thread', () =>
  using(onThreads(), async (executor) => {
    const threads = new Set();
    for (let round = 0; round < 100 && threads.size < 3; round++) {
      for (const { threadId } of await runRound(executor, squares(upTo(30)))) threads.add(threadId);
    }
    expect(threads.size).toBe(3);
  }));

test('no more threads work on a round than its tasks fit the memory', () =>
  using(new ThreadExecutor(sources, { workerFile, threads: 3, memoryBytes: 35, worthwhileMs: 0 }), async (executor) => {
    const threadsUsed = async (memoryBytes) => {
      const results = await runRound(
        executor,
        squares(upTo(30)).map((task) => ({ ...task, memoryBytes })),
      );
      return new Set(results.map(({ threadId }) => threadId)).size;
    };
    await vi.waitFor(async () => expect(await threadsUsed(10)).toBe(3), 30_000);
    expect([await threadsUsed(17), await threadsUsed(18)]).toEqual([2, 1]);
    await expect(threadsUsed(36)).rejects.toThrow('allow at least that much');
  }));

test('a worker that dies, or cannot start, is an error', async () => {
  const many = (name) =>
    upTo(3000).map(() => ({ module: 'test', name, memoryBytes: 1, input: { value: 1, busyMs: 10 } }));
  await using(onThreads(), (executor) =>
    expect(runRound(executor, many('dieInWorker'))).rejects.toThrow('ended with code 3'),
  );
  await using(onThreads(undefined, `${workerFile}.missing`), (executor) =>
    expect(runRound(executor, many('square'))).rejects.toThrow('Cannot find module'),
  );
});
