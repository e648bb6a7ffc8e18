// A CMake and Fortran project lives through a series of nights, with real CTest and a real mail server.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test, vi } from 'vitest';
import { nightlyProject } from '../support/nightly.js';
import { serve } from '../support/server.js';
import { catalogue, workspace } from '../support/workspace.js';

async function mailServer() {
  const script = `
import asyncio, email, email.policy, json
from aiosmtpd.smtp import SMTP
class Handler:
    async def handle_DATA(self, server, session, envelope):
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        print(json.dumps(dict(to=envelope.rcpt_tos, subject=message["subject"], text=message.get_content(), login=bool(session.authenticated))), flush=True)
        return "250 OK"
async def main():
    check = lambda mechanism, user, password: (user, password) == (b"runner", b"swordfish")
    server = await asyncio.get_running_loop().create_server(lambda: SMTP(Handler(), hostname="localhost", auth_callback=check, auth_require_tls=False), "127.0.0.1", 0)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()
asyncio.run(main())`;
  const child = spawn('python3', ['-c', script], { stdio: ['ignore', 'pipe', 'ignore'] });
  onTestFinished(() => child.kill());
  const output = createInterface(child.stdout);
  const [port] = await once(output, 'line');
  const mails = [];
  output.on('line', (line) => mails.push(JSON.parse(line)));
  return { port, mails };
}

const solver = (steps) => `program solve
  implicit none
  integer, parameter :: steps = ${steps}
  double precision :: y = 1, h = 1d0 / steps, error
  integer :: step
  do step = 1, steps
    y = y - h * (y - h / 2 * y)
  end do
  error = abs(y - exp(-1d0))
  open (10, file='metrics.tsv')
  write (10, *) 'error', error, 1d-4, error <= 1d-4
  print *, 'solved in', steps, 'steps'
end program
`;

const CMAKE = `cmake_minimum_required(VERSION 3.21)
project(decay Fortran)
option(WITH_FFTW "An option to record" OFF)
enable_testing()
add_executable(solve solve.f90)
file(MAKE_DIRECTORY \${CMAKE_BINARY_DIR}/test_runs/decay)
add_test(NAME unit COMMAND sh \${CMAKE_SOURCE_DIR}/unit.sh)
add_test(NAME decay COMMAND solve WORKING_DIRECTORY \${CMAKE_BINARY_DIR}/test_runs/decay)
add_test(NAME long COMMAND sh \${CMAKE_SOURCE_DIR}/long.sh)
set_tests_properties(unit PROPERTIES LABELS fast ENVIRONMENT OMP_NUM_THREADS=1)
set_tests_properties(decay long PROPERTIES LABELS workflow)
`;
const BUILD = [
  ['cmake', '-S', '.', '-B', '{build}', '-DCMAKE_BUILD_TYPE=Release'],
  ['cmake', '--build', '{build}'],
];

test('a series of nights', { timeout: 300_000 }, async () => {
  const { port, mails } = await mailServer();
  const posts = [];
  const { origin } = await serve(async (request, response) => {
    posts.push(JSON.parse(Buffer.concat(await request.toArray())));
    response.end();
  });
  const { night, change, json, lines, home, project, git, nights } = nightlyProject(
    {
      'CMakeLists.txt': CMAKE,
      'solve.f90': solver(100),
      'unit.sh': 'echo threads $OMP_NUM_THREADS; env',
      'long.sh': 'true',
    },
    {
      branch: 'main',
      build: BUILD,
      tiers: [
        { name: 'fast', ctest: 'fast', entries: 1 },
        { name: 'workflow', ctest: 'workflow', jobs: 2, timeout: 3 },
        { name: 'threaded', repeat: 'fast', env: { OMP_NUM_THREADS: 4 } },
      ],
      notify: [
        {
          mail: {
            host: '127.0.0.1',
            port,
            user: 'runner',
            password: '${SMTP_PASSWORD}',
            from: 'night@example.org',
            to: 'team@example.org',
          },
        },
        { webhook: '${HOOK}' },
        { file: 'shared' },
      ],
    },
  );
  const env = { SMTP_PASSWORD: 'swordfish', HOOK: `${origin}/s3cr3t` };
  const short = (commit) => commit.slice(0, 10);
  const play = async (headline, failures) => {
    const result = await night(env);
    expect(result).toMatchObject({
      code: headline.startsWith('PASSED') ? 0 : 1,
      commit: git('rev-parse', 'main'),
      headline,
      deliveries: [{}, {}, {}],
    });
    expect(result.failures).toEqual(failures);
    expect(result.name).toMatch(new RegExp(`^\\d{4}-\\d\\d-\\d\\d_${short(result.commit)}`));
    expect(result.summary.split('\n')[0]).toBe(`# ${headline}`);
    expect(lines().at(-1)).toEqual([
      result.name,
      result.commit.slice(0, 12),
      '(night)',
      '(night)',
      '(seconds)',
      expect.any(String),
      'NA',
      'NA',
      result.status,
    ]);
    await vi.waitFor(() =>
      expect(mails.at(-1)).toMatchObject({
        to: ['team@example.org'],
        subject: `demo: ${headline}`,
        login: true,
        text: expect.stringContaining(`${result.name}/summary.md`),
      }),
    );
    expect(posts.at(-1)).toMatchObject({
      night: result.name,
      status: result.status,
      newlyFailed: Object.keys(failures).filter((id) => failures[id] === 'new'),
    });
    expect(home.read('shared/latest.txt')).toBe(`${posts.at(-1).text}\n`);
    return result;
  };
  const historyOf = ({ name }) =>
    lines()
      .filter(([own]) => own === name)
      .map(([, , tier, entry, metric, , , , status]) => `${tier} ${entry} ${metric} ${status}`);

  // A good night, which leaves the user's unfinished work alone.
  project.write('solve.f90', 'not Fortran yet');
  const good = await play('PASSED: 4 passed', {});
  expect(git('status', '--porcelain')).toBe('M solve.f90');
  git('checkout', '--quiet', '.');
  expect(good.versions['Fortran compiler']).toMatch(/^GNU Fortran/);
  expect(good.buildOptions).toMatchObject({ CMAKE_BUILD_TYPE: 'Release', WITH_FFTW: 'OFF' });
  expect([good.read('fast/entries/unit.log'), good.read('threaded/1.log')].map((log) => log.split('\n')[0])).toEqual([
    'threads 1',
    'threads 4',
  ]);
  expect(historyOf(good)).toEqual([
    'machine (tier) (seconds) passed',
    'build (tier) (seconds) passed',
    'fast unit (seconds) passed',
    'fast (tier) (seconds) passed',
    'workflow decay (seconds) passed',
    'workflow decay error passed',
    'workflow long (seconds) passed',
    'workflow (tier) (seconds) passed',
    'threaded unit (seconds) passed',
    'threaded (tier) (seconds) passed',
    '(night) (night) (seconds) passed',
  ]);
  const [value, ...floors] = lines()
    .find((cells) => cells[4] === 'error')
    .slice(5, 8);
  // The midpoint rule's error is h²/6e.
  expect([Number(value), ...floors]).toEqual([expect.closeTo(1e-4 / 6 / Math.E, 6), 'NA', '0.0001']);

  // A regression, although the program exits with 0. It hides among commits of which some do not build.
  change({ notes: '1' });
  change({ 'solve.f90': 'broken' });
  change({ notes: '2' });
  change({ 'solve.f90': solver(100) });
  const culprit = change({ 'solve.f90': solver(10) }, 'Take fewer steps');
  change({ notes: '3' });
  const regression = await play('FAILED: 1 failed (workflow/decay); 3 passed', { 'workflow/decay': 'new' });
  expect(regression.summary).toContain('| workflow/decay | error | 0.000662 | 0.0001 | FAILED |');
  expect(regression.summary).toMatch(/^ {4}.*solved in +10 steps$/m);
  expect(mails.at(-1).text).toContain(
    `workflow/decay: error = 0.000662, floor 0.0001 (the program marks it as failed) (began in ${short(good.commit)}..${short(regression.commit)})`,
  );
  expect(historyOf(regression)).toEqual(
    expect.arrayContaining(['workflow decay (seconds) failed', 'workflow decay error failed']),
  );
  const hunt = await json(['bisect', 'decay']);
  expect(hunt).toMatchObject({ code: 0, firstBad: culprit, suspects: [{ subject: 'Take fewer steps' }] });
  expect(hunt.attempts).toContainEqual(expect.objectContaining({ verdict: 'skipped', reason: 'it does not build' }));

  // A slowdown, beside the failure that goes on.
  const slowed = change({ 'long.sh': 'sleep 1.5' });
  const slow = await play('FAILED: 1 failed (workflow/decay); 3 passed', { 'workflow/decay': 'continuing' });
  expect(slow.trends.slow.map(({ id }) => id)).toContain('workflow/long');
  expect(slow.summary).toContain(`workflow/decay (since ${regression.name}`);
  expect((await json(['bisect', 'long', '--slower-than', '1s', '--good', culprit])).firstBad).toBe(slowed);

  // A build that breaks stops the night.
  const breaker = change({ 'solve.f90': 'broken' });
  const broken = await play('FAILED: the build failed: cmake exited with code 2', {
    build: 'new',
    'workflow/decay': 'continuing',
  });
  expect(broken.summary).toMatch(/^ {4}.*Error: Unclassifiable statement/m);
  expect(broken.summary).toContain(
    '## Not run\n\n- fast: the build failed\n- workflow: the build failed\n- threaded: the build failed',
  );
  expect((await json(['bisect', 'build'])).firstBad).toBe(breaker);

  // A hang is ended by its time limit, and the night goes on.
  change({ 'solve.f90': solver(10), 'long.sh': `echo waiting; echo $$ > ${home.path('pid')}; sleep 300` });
  const hung = await play('FAILED: 2 failed (workflow/decay, workflow/long); 2 passed', {
    build: 'fixed',
    'workflow/decay': 'continuing',
    'workflow/long': 'new',
  });
  expect(hung.entries['workflow/long']).toMatchObject({ message: 'Timeout', logTail: 'waiting' });

  // A night is killed, and until then no other can start.
  home.write('pid', '');
  const { child, done } = home.start(['nightly'], env);
  await vi.waitFor(() => expect(home.read('pid')).not.toBe(''), { timeout: 60_000, interval: 20 });
  expect(await night(env)).toMatchObject({ code: 1, error: expect.stringContaining(`process ${child.pid}`) });
  child.kill('SIGKILL');
  await done;
  const killed = `${hung.name}_2`;
  expect(home.read(`archive/${killed}/summary.md`)).toMatch(
    /^# ERROR: the night is still running, or was killed, in the tier workflow/,
  );

  // The next one finishes that record, and brings the fix.
  change({ 'solve.f90': solver(100), 'long.sh': 'true' });
  await play('PASSED: 4 passed', { 'workflow/decay': 'fixed', 'workflow/long': 'fixed' });
  expect(existsSync(`/proc/${home.read('pid').trim()}/cwd`)).toBe(false);
  expect(mails.at(-2).subject).toBe('demo: ERROR: the night was killed in the tier workflow');
  expect(historyOf({ name: killed }).slice(-3)).toEqual([
    'workflow (tier) (seconds) not run',
    'threaded (tier) (seconds) not run',
    '(night) (night) (seconds) error',
  ]);
  expect([mails, posts, nights()].map(({ length }) => length)).toEqual([7, 7, 7]);

  const history = home.read('archive/history.tsv');
  expect(await json(['history', '--rebuild', '--max-age', '1h'])).toMatchObject({ code: 0, nights: 7 });
  expect(home.read('archive/history.tsv')).toBe(history);
  expect(() => execFileSync('grep', ['-rE', 'swordfish|s3cr3t', home.folder, home.cache])).toThrow();

  const refused = await night({ ...env, SMTP_PASSWORD: 'wrong-one' });
  expect(refused).toMatchObject({
    code: 1,
    status: 'passed',
    deliveries: [{ error: expect.stringContaining('535') }, {}, {}],
  });
});

const ALL_STATES = `cmake_minimum_required(VERSION 3.22)
project(states NONE)
enable_testing()
macro(check name script)
  add_test(NAME \${name} COMMAND sh -c "\${script}")
  set_tests_properties(\${name} PROPERTIES LABELS all \${ARGN})
endmacro()
check(passes true)
check(fails false)
check(hangs "sleep 300" TIMEOUT 0.5)
check(crashes "kill -SEGV $$" WILL_FAIL ON)
check(will_fail false WILL_FAIL ON)
check(skips "exit 77" SKIP_RETURN_CODE 77)
check(says_skip "echo no gpu" SKIP_REGULAR_EXPRESSION "no gpu")
check(disabled false DISABLED ON)
check(says_ok "echo fine && false" PASS_REGULAR_EXPRESSION "f.ne")
check(says_bad "echo NaN" FAIL_REGULAR_EXPRESSION NaN)
check(modified "[ $A = xy ]" ENVIRONMENT A=x ENVIRONMENT_MODIFICATION A=string_append:y)
check(uses "[ -e made ]" FIXTURES_REQUIRED data)
check(makes "touch made" FIXTURES_SETUP data)
check(tidies "rm made" FIXTURES_CLEANUP data)
check(own_floor "echo x 1 2 F > \${CMAKE_BINARY_DIR}/test_runs/own_floor/metrics.tsv")
check(stale true)
check(needs_file true REQUIRED_FILES absent)
file(WRITE \${CMAKE_BINARY_DIR}/test_runs/stale/metrics.tsv "x 1 2 F")
file(MAKE_DIRECTORY \${CMAKE_BINARY_DIR}/test_runs/own_floor)
add_test(NAME missing COMMAND no_such_program)
set_tests_properties(missing PROPERTIES LABELS "all;c++")
add_test(NAME other COMMAND sh -c "sleep 300")
set_tests_properties(other PROPERTIES LABELS all-night)
add_test(NAME last COMMAND true)
set_tests_properties(last PROPERTIES LABELS all-night)
`;

test('every state of a CTest test is told truly, inside CTest and outside it', async () => {
  const tiers = [
    { name: 'in', ctest: 'all' },
    { name: 'out', repeat: 'all', reverse: true, jobs: 2 },
    { name: 'empty', ctest: 'al' },
    { name: 'cpp', ctest: 'c++', entries: 2 },
  ];
  const { statuses, entries, headline } = await nightlyProject(
    { 'CMakeLists.txt': ALL_STATES },
    { build: BUILD[0], tiers },
  ).night();
  const expected = {
    passed: ['passes', 'will_fail', 'says_ok', 'modified', 'uses', 'makes', 'tidies', 'stale'],
    failed: ['fails', 'hangs', 'crashes', 'says_bad', 'own_floor', 'missing', 'needs_file'],
    skipped: ['skips', 'says_skip', 'disabled'],
  };
  for (const tier of ['in', 'out'])
    for (const [status, names] of Object.entries(expected))
      expect(
        names.filter((name) => statuses[`${tier}/${name}`] !== status),
        `${tier}: ${status}`,
      ).toEqual([]);
  expect(entries['in/crashes'].message).toContain('SegFault');
  expect(headline).toContain('empty: it has no entries; check its label; cpp: it has 1 entry, but declares 2');
});

test('a floor that the next test overwrites, and a fixture that runs for nobody, are no pass', async () => {
  const cmake = `${ALL_STATES.split('check(passes')[0]}
check(bad "echo recall 0.1 0.9 F > metrics.tsv && sleep 0.1" LABELS shared)
check(good "echo rms 1 2 T > metrics.tsv" LABELS shared)
check(prepares true FIXTURES_SETUP data)
check(skips "exit 77" SKIP_RETURN_CODE 77 FIXTURES_REQUIRED data LABELS idle)`;
  const tiers = ['shared', 'idle'].map((name) => ({ name, ctest: name }));
  const { headline } = await nightlyProject({ 'CMakeLists.txt': cmake }, { build: BUILD[0], tiers }).night();
  expect(headline).toMatch(/^FAILED: shared: several tests wrote .*; idle: all its entries were skipped/);
});

test('the limit of the night stops CTest, and what did not run is listed', async () => {
  const tiers = [
    { name: 'long', ctest: ['all-night', 'c++'] },
    { name: 'later', run: ['true'] },
  ];
  const { statuses, headline, code } = await nightlyProject(
    { 'CMakeLists.txt': ALL_STATES },
    { limit: '3s', build: BUILD[0], tiers },
  ).night();
  expect(statuses).toMatchObject({
    'long/missing': 'failed',
    'long/other': 'failed',
    'long/last': 'not run',
    later: 'not run',
  });
  expect({ code, headline }).toEqual({
    code: 1,
    headline: expect.stringContaining('the night reached its limit of 3 s; 1 entry did not run; 1 tier did not run'),
  });
});

test('as a component, CTest gives counts, the metrics of its tests, and a report for the junit scorer', async () => {
  const ctest = (id, label) => ({
    id,
    workflow: { use: 'ctest', folder: '{build}', label },
    scorers: [{ use: 'junit', as: 'again', optional: true }],
  });
  const space = catalogue(
    [ctest('all', 'all'), { id: 'none', workflow: { use: 'ctest', folder: '{build}', label: 'none' } }],
    { 'CMakeLists.txt': ALL_STATES },
  );
  execFileSync('cmake', ['-S', '.', '-B', 'elsewhere'], { cwd: space.folder });
  const { results } = await space.run(['--build', 'elsewhere']);
  expect(results.all).toMatchObject({
    status: 'failed',
    metrics: { passed: 8, failed: 7, skipped: 3, 'own_floor.x': 1, 'again.failed': 6 },
  });
  expect(results.none).toMatchObject({ status: 'failed', metrics: { passed: 0 } });
});

test('systemd accepts its units, and a property list parses, whatever the path holds', async () => {
  const space = workspace({ 'a "b" 5% $c/nightly.yaml': 'tiers: [{ name: a, run: ["true"] }]\nname: demo' });
  const filesFor = async (scheduler) =>
    JSON.parse(
      (
        await space.cli([
          'nightly',
          'schedule',
          'a "b" 5% $c/nightly.yaml',
          '--for',
          scheduler,
          '--at',
          '3:05',
          '--json',
        ])
      ).stdout,
    ).files;
  const units = (await filesFor('systemd')).map(({ path, text }) => space.write(path.split('/').at(-1), text));
  expect(
    execFileSync('sh', ['-c', 'systemd-analyze verify "$@" 2>&1', 'sh', ...units], { encoding: 'utf8' }),
  ).not.toContain('truthgate-demo');
  const [{ text }] = await filesFor('launchd');
  const script = 'import json, plistlib, sys; print(json.dumps(plistlib.loads(sys.stdin.buffer.read())))';
  expect(JSON.parse(execFileSync('python3', ['-c', script], { input: text }))).toMatchObject({
    ProgramArguments: expect.arrayContaining([space.path('a "b" 5% $c/nightly.yaml')]),
    StartCalendarInterval: { Hour: 3, Minute: 5 },
  });
});
