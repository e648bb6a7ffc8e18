import { execFileSync } from 'node:child_process';
import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { repository } from '../support/git.js';
import { nightlyProject, sh } from '../support/nightly.js';
import { serve } from '../support/server.js';
import { catalogue, shell, workspace } from '../support/workspace.js';

const CHECK = { name: 'check', run: ['sh', 'check.sh'] };
const simple = (settings = {}, files = {}) =>
  nightlyProject({ 'check.sh': 'true', ...files }, { tiers: [CHECK], ...settings });
const report = (cases) => `<testsuite>${cases}</testsuite>`;

test('tiers run in order, on their days, where their probe succeeds, and for the report only', async () => {
  const otherDay = ['Sun', 'monday', 'tue', 'wed', 'thu', 'fri', 'sat'][(new Date().getDay() + 3) % 7];
  const { night } = simple({
    build: sh('mkdir {build}; echo built > {build}/coverage.html'),
    tiers: [
      { name: 'weekly', run: ['false'], days: otherDay },
      { name: 'gpu', run: ['false'], if: ['no-such-gpu-tool'] },
      {
        name: 'cpu',
        run: sh('echo speed 3 > {out}/metrics.tsv; [ $MODE = quick ]'),
        if: ['test', '-d', '${HOME}', '-a', '-d', '{out}'],
        env: { MODE: 'quick' },
      },
      { name: 'coverage', run: ['false'], report_only: true, keep: 'build/*.html' },
    ],
  });
  const { code, statuses, read, failures, entries } = await night();
  expect({ code, failures }).toEqual({ code: 0, failures: {} });
  expect(statuses).toMatchObject({
    weekly: 'skipped',
    gpu: 'skipped',
    'cpu/cpu': 'passed',
    'coverage/coverage': 'failed',
  });
  expect([read('coverage/files/build/coverage.html'), entries['cpu/cpu'].metrics]).toEqual(['built\n', { speed: 3 }]);
  expect((await night({}, '--all-days')).headline).toBe('FAILED: 1 failed (weekly/weekly); 1 passed; skipped gpu');
});

test.each([
  ['a failed gate', [{ name: 'fast', run: ['false'] }, CHECK], 'FAILED: the fast gate failed: fast'],
  ['only skips', [{ ...CHECK, if: ['false'] }], 'FAILED: no tier that counts ran; 0 passed; skipped check'],
  ['a missing probe script', [{ ...CHECK, if: ['./probe'] }], 'its probe broke'],
  ['a report that was there before', [{ ...CHECK, junit: 'old.xml' }], 'it wrote no old.xml'],
  [
    'a green report from a program that fails',
    [{ name: 'a', run: sh('cp old.xml {out}/a.xml; false'), junit: '{out}/*.xml' }],
    'a: sh exited with code 1',
  ],
  ['a cut report', [{ name: 'a', run: sh('head -c 20 old.xml > new.xml'), junit: 'new.xml' }], '1 failed (a/new.xml)'],
  [
    'one report of two',
    [{ name: 'a', run: sh('cp old.xml new.xml'), junit: ['new.xml', 'lost.xml'] }],
    'it wrote no lost.xml',
  ],
  ['metrics that nobody wrote', [{ ...CHECK, metrics: 'results/{entry}.tsv' }], 'no entry wrote results/{entry}.tsv'],
  [
    'an entry too few',
    [{ name: 'a', run: sh('cp old.xml new.xml'), junit: 'new.xml', entries: 2 }],
    'it has 1 entry, but declares 2',
  ],
  ['a hang', [{ name: 'a', run: ['sleep', '300'], timeout: 0.2 }], '1 failed (a/a)'],
  ['metrics that cannot be read', [{ name: 'a', run: sh('echo x high > {out}/metrics.tsv') }], '1 failed (a/a)'],
  ['no catalogue', [{ name: 'a', label: 'nightly' }], 'no *.yaml catalogue here'],
])('%s is no pass', async (_, tiers, headline) => {
  expect(await simple({ tiers }, { 'old.xml': report('<testcase name="t"/>') }).night()).toMatchObject({
    code: 1,
    headline: expect.stringContaining(headline),
  });
});

test('a catalogue tier gets the checkout and the build, a time limit, and its gates in the history', async () => {
  const experiments = [
    {
      id: 'built',
      labels: 'nightly',
      workflow: shell('cp {build}/metrics.tsv .; test -e {checkout}/check.sh'),
      gates: { x: { min: 1, max: 9, because: 'b' } },
    },
    { id: 'hangs', labels: 'nightly', workflow: shell('echo stuck; sleep 300') },
    { id: 'other', workflow: shell('false') },
  ];
  const settings = {
    build_folder: 'out',
    build: sh('mkdir {build}; echo x 5 > {build}/metrics.tsv'),
    tiers: [{ name: 'science', label: 'nightly', timeout: 1, jobs: 2 }],
  };
  const { night, lines } = simple(settings, { 'experiments/a.yaml': JSON.stringify({ experiments }) });
  const { headline, entries, read } = await night();
  expect(headline).toBe('FAILED: 1 failed (science/hangs); 1 passed');
  expect(entries['science/hangs']).toMatchObject({ logTail: 'stuck', message: expect.stringContaining('timed out') });
  expect(lines().map((cells) => cells.slice(2))).toContainEqual(['science', 'built', 'x', '5', '1', '9', 'passed']);
  expect(JSON.parse(read('science/run/run.json')).dirty).toBe(false);
});

test('everything that the machine lacks is said at once, and notified', async () => {
  const { night, home } = simple({
    branch: 'nope',
    requires: { disk: '9999T', programs: 'no-such-compiler', variables: 'NOT_SET', files: 'data' },
    notify: [{ file: 'shared' }],
  });
  const { code, headline, name, statuses } = await night();
  expect({ code, name, check: statuses.check }).toEqual({
    code: 1,
    name: expect.stringMatching(/_unknown$/),
    check: 'not run',
  });
  for (const part of [
    'ERROR: the night could not start',
    'of disk free',
    'no-such-compiler is not on PATH',
    'NOT_SET is not set',
    'data is missing',
    'refs/heads/nope',
  ])
    for (const text of [headline, home.read('shared/latest.txt')]) expect(text).toContain(part);
});

test("a workspace that holds the user's files is never emptied, and wrong settings are notified", async () => {
  const { night, home, configure } = simple({ workspace: 'mine', notify: [{ file: 'shared' }] });
  home.write('mine/night/checkout/thesis.tex', 'mine');
  expect((await night()).headline).toContain("holds files of someone else's");
  expect(home.read('mine/night/checkout/thesis.tex')).toBe('mine');
  configure({
    tiers: [
      { name: 'a', ctest: 'x', run: ['y'] },
      { name: 'b', run: 'make test', dys: 'mon' },
    ],
  });
  const { code, error } = await night();
  expect(code).toBe(2);
  for (const part of [/nightly\.yaml:\d+:\d+: .*exactly one of/, /no shell reads it/, /did you mean "days"/])
    for (const text of [error, home.read('shared/latest.txt')]) expect(text).toMatch(part);
});

test('by default it fetches from the origin of the checkout that holds the settings, with submodules', async () => {
  const [library, upstream, home] = [
    workspace({ 'check.sh': 'true' }),
    workspace({ 'nightly.yaml': 'archive: ../archive\ntiers: [{ name: a, run: [sh, library/check.sh] }]' }),
    workspace(),
  ];
  const env = { GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0: 'protocol.file.allow', GIT_CONFIG_VALUE_0: 'always' };
  repository(library);
  const { git, commit } = repository(upstream);
  git('clone', '--quiet', '.', home.path('clone'));
  git(
    '-c',
    'protocol.file.allow=always',
    'submodule',
    '--quiet',
    'add',
    `../${library.folder.split('/').at(-1)}`,
    'library',
  );
  commit();
  expect(JSON.parse((await home.cli(['nightly', 'clone/nightly.yaml', '--json'], env)).stdout)).toMatchObject({
    status: 'passed',
    commit: git('rev-parse', 'HEAD'),
  });
});

test('of runs that start together after a kill, exactly one takes the lock', async () => {
  const { home, change, night } = simple();
  change({ 'check.sh': `echo >> ${home.path('inside')}; while [ ! -e ${home.path('go')} ]; do sleep 0.05; done` });
  const { child, done } = home.start(['nightly']);
  await vi.waitFor(() => home.read('inside'), 20_000);
  child.kill('SIGKILL');
  await done;
  const codes = [];
  const runs = [1, 2, 3].map(() => night().then(({ code }) => codes.push(code)));
  await vi.waitFor(() => expect(codes).toHaveLength(2), 30_000);
  home.write('go', '');
  await Promise.all(runs);
  expect([codes, home.read('inside')]).toEqual([[1, 1, 0], '\n\n']);
});

test('an interrupted night is archived as such', async () => {
  const { home, change, lines } = simple({ tiers: [CHECK, { name: 'later', run: ['true'] }] });
  change({ 'check.sh': `touch ${home.path('inside')}; sleep 300` });
  const { child, done } = home.start(['nightly']);
  await vi.waitFor(() => home.read('inside'), 20_000);
  child.kill('SIGTERM');
  expect(await done).toMatchObject({ code: 130, stdout: expect.stringContaining('ERROR: the night was interrupted') });
  expect(
    lines()
      .map((cells) => cells.at(-1))
      .slice(-4),
  ).toEqual(['not run', 'not run', 'not run', 'error']);
});

test('the history survives a cut anywhere in its last night, loss, and damage', async () => {
  const { night, home, json, change, nights } = simple(
    { tiers: [{ name: 'a', run: sh('cp cases.xml new.xml'), junit: 'new.xml' }] },
    { 'cases.xml': report('<testcase name="=1+1&#9;é"/>') },
  );
  await night();
  const first = home.read('archive/history.tsv');
  expect(first).toContain("\ta\t'=1+1 é\t");
  change({ notes: '' });
  await night();
  const whole = home.read('archive/history.tsv');
  for (const length of [first.length + 30, whole.length - 1, whole.lastIndexOf('\n', whole.length - 2) + 1, 10]) {
    home.write('archive/history.tsv', whole.slice(0, length));
    expect((await json(['history'])).nights).toBe(2);
  }
  home.write('archive/history.tsv', whole.slice(0, -40));
  await night();
  expect(home.read('archive/history.tsv').startsWith(whole)).toBe(true);

  home.write('archive/history.tsv', `\ufeff${home.read('archive/history.tsv').replaceAll('\n', '\r\n')}`);
  expect(await json(['history', 'archive'])).toMatchObject({ nights: 3, last: { status: 'passed' } });
  home.write('archive/history.tsv', whole.replace('\n', '\nrubbish\n'));
  expect(await night()).toMatchObject({
    status: 'passed',
    warnings: [expect.stringMatching(/history.tsv:2: .* it was rebuilt/)],
  });
  appendFileSync(home.path(`archive/${nights()[0]}/night.json`), '}');
  expect(await json(['history', '--rebuild'])).toMatchObject({
    nights: 3,
    stderr: expect.stringContaining('is damaged'),
  });
});

test('a history that was sorted or saved in another encoding is kept, and a name is never used twice', async () => {
  const { night, home, lines, json, configure } = simple();
  await night();
  for (const spoil of [
    (text) =>
      `${text
        .trimEnd()
        .split('\n')
        .sort((a, b) => a.split('\t')[2].localeCompare(b.split('\t')[2]))
        .join('\n')}\n`,
    (text) => Buffer.from(text, 'utf16le'),
  ]) {
    const spoiled = spoil(home.read('archive/history.tsv'));
    home.write('archive/history.tsv', spoiled);
    const { warnings } = await night();
    expect(readFileSync(warnings[0].split('the old file is ')[1])).toEqual(Buffer.from(spoiled));
  }
  expect(lines()).toHaveLength(1 + 3 * 5);
  rmSync(home.path(`archive/${lines().at(-1)[0]}`), { recursive: true });
  configure({ tiers: [{ ...CHECK, run: ['false'] }] });
  await night({ TZ: 'Etc/GMT+12' });
  expect(await json(['history'])).toMatchObject({ nights: 4, last: { status: 'failed' } });
});

test('a secret that a test is handed and prints is blanked out of the archive', async () => {
  const { night, home } = simple(
    { secrets: '../secrets', env: { LICENCE: '${LICENCE}' } },
    { 'check.sh': 'env; false' },
  );
  home.write('../secrets', 'LICENCE=abcd-1234\nOTHER="efgh#5678"\n');
  expect((await night()).read('check/log.txt')).toContain('LICENCE=***');
  expect(() => execFileSync('grep', ['-rE', 'abcd-1234|efgh', home.folder])).toThrow();
});

test('a catalogue keeps no secret in any spelling, and its history has the seed that a gate judges', async () => {
  const experiments = [
    { id: 'loud', labels: ['x'], workflow: { use: 'command', run: sh('printenv DB_PASS; false') } },
    {
      id: 'seeded',
      labels: ['x'],
      seeds: 3,
      workflow: { use: 'command', run: sh('echo m {seed} > metrics.tsv') },
      gates: { m: { min: 2, because: 'x' } },
    },
  ];
  const { night, home, lines } = nightlyProject(
    { 'experiments/a.yaml': JSON.stringify({ experiments }) },
    { env: { DB_PASS: '${DB_PASS}' }, tiers: [{ name: 'a', label: 'x' }] },
  );
  expect((await night({ DB_PASS: 'pw"x\\y<z_tail99' })).read('report.html')).toContain('***');
  expect(() => execFileSync('grep', ['-r', 'tail99', home.folder])).toThrow();
  expect(
    lines()
      .find((line) => line[4] === 'm')
      .slice(5, 7),
  ).toEqual(['1', '2']);
});

test("a case's metrics are found under its name without its class", async () => {
  const report = '<testsuite><testcase classname="suite" name="a"/></testsuite>';
  const tier = {
    name: 't',
    run: sh(`echo '${report}' > j.xml; echo m 1 > a.tsv`),
    junit: 'j.xml',
    metrics: '{entry}.tsv',
  };
  expect((await simple({ tiers: [tier] }).night()).entries['t/suite.a'].metrics).toEqual({ m: 1 });
});

test('--max-age fails on an old night, and on none', async () => {
  const { night, json } = simple();
  expect((await json(['history', '--max-age', '30d'])).code).toBe(1);
  await night();
  expect([await json(['history', '--max-age', '30d']), await json(['history', '--max-age', '1ms'])]).toMatchObject([
    { code: 0 },
    { code: 1 },
  ]);
});

test('retention prunes bulk, and never a summary, a metric or the history', async () => {
  const tier = { name: 'a', run: sh('seq 99999; seq 9 > kept; echo x 1 > {out}/metrics.tsv'), keep: 'kept' };
  const { night, home, lines } = simple({ tiers: [tier], retention: { nights: 2 } });
  const names = [];
  for (let count = 0; count < 4; count++) names.push((await night()).name);
  const has = (file) => names.map((name) => existsSync(home.path(`archive/${name}/${file}`)));
  for (const file of ['a/log.txt', 'a/files/kept']) expect(has(file)).toEqual([false, false, true, true]);
  for (const file of ['summary.md', 'night.json', 'a/entries/a.metrics.tsv'])
    expect(has(file)).toEqual([true, true, true, true]);
  expect(lines().filter((cells) => cells[4] === 'x')).toHaveLength(4);
});

describe('notifications', () => {
  async function listening(statusOf = () => 200) {
    const posts = [];
    const { origin } = await serve(async (request, response) => {
      const body = JSON.parse(Buffer.concat(await request.toArray()));
      if (statusOf(request.url) === 200) posts.push({ url: request.url, ...body });
      response.writeHead(statusOf(request.url)).end();
    });
    return { origin, posts, at: (url) => posts.filter((post) => post.url === url).map(({ text }) => text) };
  }

  test("a test's name pings nobody, and each channel is told when it asked to be", async () => {
    const { origin, at } = await listening();
    const notify = [
      { slack: `${origin}/slack`, when: 'failure' },
      { mattermost: `${origin}/mattermost`, when: 'change' },
      { webhook: `${origin}/hook` },
    ];
    const tiers = [{ name: 'a', run: sh('cp cases.xml new.xml'), junit: 'new.xml' }];
    const { night, change } = simple(
      { notify, tiers, url: 'https://example.org/nights/' },
      { 'cases.xml': report('<testcase name="t"/>') },
    );
    await night();
    await night();
    change({ 'cases.xml': report('<testcase name="&lt;!channel> @all [a](b)"><failure/></testcase>') });
    const { name } = await night();
    await night();
    expect(['/slack', '/mattermost', '/hook'].map((url) => at(url).length)).toEqual([2, 2, 4]);
    expect(at('/slack')[0]).toContain('&lt;!channel&gt;');
    expect(at('/mattermost')[1]).toContain('\\<!channel> @\u200ball \\[a\\](b)');
    expect(at('/mattermost')[1].endsWith(`\nhttps://example.org/nights/${name}/summary.md`)).toBe(true);
  });

  test('one that fails is reported everywhere else, is sent with the next, and shows no secret', async () => {
    let isDown = true;
    const { origin, at } = await listening((url) => (isDown && url === '/t0ken' ? 500 : 200));
    const { night, home } = simple(
      { secrets: 'secrets.env', notify: [{ webhook: '${HOOK}' }, { file: 'shared' }] },
      { 'check.sh': 'env' },
    );
    home.write('secrets.env', `# Private\nexport HOOK="${origin}/t0ken"\n`);
    const first = await night();
    expect(first).toMatchObject({ code: 1, status: 'passed' });
    for (const text of [first.stderr, first.summary, home.read('shared/latest.txt')])
      expect(text).toContain('notification by webhook 1 failed: the server answered 500');
    isDown = false;
    expect((await night()).code).toBe(0);
    expect(at('/t0ken')).toEqual([expect.stringContaining(`Not delivered earlier: ${first.name}: demo: PASSED`)]);
    rmSync(home.path('secrets.env'));
    expect(() => execFileSync('grep', ['-r', 't0ken', home.folder])).toThrow();
  });
});

test('the cron line runs the night from anywhere', async () => {
  const { home, nights } = simple();
  home.write('5% off/nightly.yaml', home.read('nightly.yaml').replace(': "archive"', ': "../archive"'));
  const { stdout } = await home.cli(['nightly', 'schedule', '5% off/nightly.yaml', '--for', 'cron', '--at', '01:30']);
  expect(stdout).toMatch(/^30 1 \* \* \* [^\n]*\n$/);
  expect(stdout).not.toMatch(/[^\\]%/);
  const command = stdout.slice('30 1 * * * '.length).replaceAll('\\%', '%');
  expect(
    execFileSync('/bin/sh', ['-c', command], { cwd: '/', env: { TRUTHGATE_CACHE: home.cache }, encoding: 'utf8' }),
  ).toBe('');
  expect(nights()).toHaveLength(1);
  expect((await home.cli(['nightly', 'schedule', '--at', '25:00'])).code).toBe(2);
});

describe('bisect', () => {
  const measuring = () => {
    const experiments = [{ id: 'a', workflow: shell('. {checkout}/code'), gates: { x: { min: 1, because: 'b' } } }];
    const space = catalogue(experiments, { code: 'echo x 1 > metrics.tsv', '.gitignore': 'truthgate-runs' });
    const { git, commit } = repository(space);
    git('tag', 'good');
    let changes = 0;
    const change = (code, name = 'code') => {
      space.write(name, `${code} # ${changes++}`);
      commit();
      return git('rev-parse', 'HEAD');
    };
    const hunt = async (...args) => {
      const { code, stdout } = await space.cli(['bisect', 'a', '--good', 'good', '--json', ...args]);
      return { code, ...JSON.parse(stdout) };
    };
    return { space, git, change, hunt };
  };
  const [RIGHT, WRONG] = ['echo x 1 > metrics.tsv', 'echo x 0 > metrics.tsv'];

  test('without nightly settings it hunts through a merge, past commits that crash or measure nothing', async () => {
    const { git, change, hunt, space } = measuring();
    for (const code of [RIGHT, 'false', 'true', 'true', 'true', 'true', RIGHT]) change(code);
    git('checkout', '--quiet', '-b', 'side');
    const culprit = change(WRONG);
    change(WRONG);
    git('checkout', '--quiet', 'main');
    for (const note of ['1', '2']) change(note, 'notes');
    git('merge', '--quiet', '--no-edit', 'side');
    space.write('code', 'unfinished work');
    expect(await hunt()).toMatchObject({ code: 0, firstBad: culprit });
    expect([
      git('status', '--porcelain'),
      readdirSync(space.path('.git')).filter((name) => name.startsWith('BISECT')),
    ]).toEqual(['M code', []]);
  });

  test('it names every suspect when those before the bad one do not build, and convicts nobody on ends that do not hold', async () => {
    const { change, hunt } = measuring();
    change(RIGHT);
    expect(await hunt()).toMatchObject({
      code: 1,
      error: expect.stringContaining('should be bad, but here and now it is good'),
    });
    const suspects = [change('('), change('('), change(WRONG)];
    change(WRONG);
    expect(await hunt('--build', 'sh -n code')).toMatchObject({
      code: 3,
      firstBad: null,
      suspects: suspects.map((commit) => ({ commit })),
    });
  });
});
