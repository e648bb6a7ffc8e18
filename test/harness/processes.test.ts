import { describe, expect, test, vi } from 'vitest';
import { gnuTime, shellTimes } from '../../src/execute/accounting.js';
import { catalogue, isAlive, shell } from '../support/workspace.js';

const node = (script) => ({ use: 'command', run: [process.execPath, '-e', script] });

describe.runIf(process.platform === 'linux')('process trees', () => {
  // A plain child, one that ignores SIGTERM, a daemon, and one that leaves both its session and its environment.
  const family = shell(`P={here}/pids; sleep 300 & echo $! >> $P; (trap "" TERM; sleep 300) & echo $! >> $P
    (setsid sleep 300 & echo $! >> $P); env -i setsid sleep 300 & echo $! >> $P; echo started; wait`);
  const pids = (space) => space.read('experiments/pids').trim().split('\n');
  const expectAllGone = (space) =>
    vi.waitFor(() => expect(pids(space).map(isAlive)).toEqual([false, false, false, false]));

  test('a timeout ends the whole tree, and the batch goes on', async () => {
    const space = catalogue([
      {
        id: 'slow',
        timeout: '2s',
        dataset: shell('setsid sleep 300 & echo $! > {here}/earlier; sleep 0.2'),
        workflow: family,
      },
      { id: 'next', workflow: shell('true') },
    ]);
    const { code, results } = await space.run();
    expect(code).toBe(1);
    expect(results.slow.error).toMatchObject({ stage: 'workflow', class: 'timeout', logTail: 'started' });
    expect(results.next.status).toBe('passed');
    expect(isAlive(space.read('experiments/earlier').trim())).toBe(false);
    await expectAllGone(space);
  });

  test.each(['SIGINT', 'SIGTERM'])('%s ends the whole tree and leaves a true summary', async (signal) => {
    const space = catalogue([
      { id: 'done', workflow: shell('true') },
      { id: 'busy', workflow: family },
      { id: 'never', workflow: shell('true') },
    ]);
    const { child, done } = space.start(['run', '--out', 'run']);
    await vi.waitFor(() => expect(pids(space)).toHaveLength(4), 20_000);
    // What a reader would find if the driver were killed outright now.
    expect(JSON.parse(space.read('run/summary.json'))).toMatchObject({ status: 'error', interrupted: true });
    child.kill(signal);
    expect((await done).code).toBe(130);
    const interrupted = { status: 'error', error: { class: 'interrupted' } };
    expect(JSON.parse(space.read('run/summary.json')).experiments).toMatchObject({
      done: { status: 'passed' },
      busy: interrupted,
      never: interrupted,
    });
    await expectAllGone(space);
  });

  test('neither stdin nor a daemon that holds the output can hang a run', async () => {
    const space = catalogue([
      { id: 'a', workflow: shell('cat; setsid sleep 300 & echo $! > {here}/pids; sleep 300 & sleep 0.2') },
    ]);
    const { code } = await space.run();
    process.kill(Number(pids(space)[0]));
    expect(code).toBe(0);
  });

  test("memory is that of the whole tree, and never the driver's", async () => {
    const hold = 'b = Buffer.alloc(150 << 20, 1); setTimeout(() => b, 1500)';
    const { results } = await catalogue([
      { id: 'small', workflow: shell('sleep 0.3') },
      { id: 'three', workflow: shell(`for i in 1 2 3; do "${process.execPath}" -e '${hold}' & done; wait`) },
    ]).run();
    expect(results.small.metrics['workflow.peak_mib']).toBeLessThan(10);
    expect(results.three.metrics['workflow.peak_mib']).toBeGreaterThan(450);
  });
});

test('a timeout also stops a built-in stage', async () => {
  const { results } = await catalogue([
    { id: 'a', timeout: '20ms', dataset: { use: 'radio/sky', size: 8192 }, workflow: 'radio/find' },
  ]).run();
  expect(results.a.error.class).toBe('timeout');
});

test('CPU time counts work and not waiting', async () => {
  const { results } = await catalogue([
    { id: 'busy', workflow: node('while (process.cpuUsage().user < 400000);') },
    { id: 'idle', workflow: shell('sleep 0.4') },
  ]).run();
  expect(results.busy.metrics['workflow.cpu_s']).toBeGreaterThan(0.38);
  expect(results.idle.metrics['workflow.wall_s']).toBeGreaterThan(0.39);
  expect(results.idle.metrics['workflow.cpu_s']).toBeLessThan(0.1);
});

test('without GNU time, a shell still gives CPU time and the cause of death', async () => {
  const space = catalogue([
    { id: 'busy', workflow: node('while (process.cpuUsage().user < 300000);') },
    { id: 'killed', workflow: node('process.kill(process.pid, "SIGKILL")') },
  ]);
  const { results } = await space.run([], { PATH: space.folder });
  expect(results.busy.metrics['workflow.cpu_s']).toBeGreaterThan(0.28);
  expect(results.killed.error).toMatchObject({ class: 'crash', message: expect.stringContaining('SIGKILL') });
});

test("the wrappers' reports tell a signal from an exit code", () => {
  const time = gnuTime('time');
  expect(time.parse('Command terminated by signal 9\nusage 1.50 0.25 2048 0\n', 137)).toEqual({
    cpuSeconds: 1.75,
    peakKib: 2048,
    signal: 'SIGKILL',
  });
  expect(time.parse('Command exited with non-zero status 137\nusage 0.00 0.00 1 137\n', 137).signal).toBeUndefined();
  expect(shellTimes.parse('0m0,001s 0m0,002s\n1m1,500s 0m0,250s\n', 0)).toEqual({ cpuSeconds: 61.75 });
});
