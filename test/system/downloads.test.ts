import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test, vi } from 'vitest';
import { sendFile, serve } from '../support/server.js';
import { catalogue, shell, workspace } from '../support/workspace.js';

const CONTENT = Buffer.from(Array.from({ length: 30_000 }, (_, line) => `${line}\n`).join(''));
const sha256Of = (bytes) => createHash('sha256').update(bytes).digest('hex');
const sha256 = sha256Of(CONTENT);
const DIRECT = { http_proxy: '', https_proxy: '' };

function fetching(data, more = {}, workflow = shell('true {in.data}')) {
  const space = catalogue([{ id: 'a', dataset: { use: 'url', inputs: { data }, ...more }, workflow }]);
  const again = async (args = [], env = {}) => {
    const { code, stdout, stderr } = await space.cli(['run', '--json', ...args], { ...DIRECT, ...env });
    const { folder, experiments } = JSON.parse(stdout);
    const [stage] = experiments.a.stages;
    return {
      code,
      stdout,
      stderr,
      folder,
      stage,
      error: experiments.a.error?.message,
      got: stage?.artifacts[0]?.sha256,
    };
  };
  return { ...space, again };
}

test('a file is fetched once, recorded, and safe from the workflow', async () => {
  const { origin, requests } = await serve((request, response) =>
    request.url === '/moved/a%20b.txt'
      ? response.writeHead(302, { location: '/real' }).end()
      : sendFile(request, response, CONTENT),
  );
  const url = `${origin}/moved/a%20b.txt`;
  const { again, cli, cache } = fetching(url, {}, shell('echo x > "{in.data}"'));
  for (const command of ['list', 'check']) await cli([command]);
  expect((await cli(['doctor'])).stdout).toContain('is not in the cache; "truthgate setup" or a run downloads it');
  expect((await again(['--offline'])).error).toContain(
    'is not in the cache, and truthgate is offline; run "truthgate setup"',
  );
  expect(requests).toHaveLength(0);

  expect(await cli(['setup'], DIRECT)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(sha256),
    stderr: expect.stringContaining('downloading a b.txt'),
  });
  for (let run = 0; run < 2; run++)
    expect(await again(['--offline'])).toMatchObject({
      code: 0,
      got: sha256,
      stage: { downloads: [{ url, sha256, bytes: CONTENT.length, etag: '"1"' }] },
    });
  expect(requests).toHaveLength(2);
  expect((await cli(['cache', 'list'])).stdout).toContain(url);

  writeFileSync(join(cache, 'downloads', readdirSync(join(cache, 'downloads'))[0], 'data'), 'rot');
  expect((await again()).got).toBe(sha256);
  await cli(['cache', 'clear', 'downloads']);
  expect((await again(['--offline'])).code).toBe(1);
});

test('cut connections, stalls and busy answers are outlasted, and no byte comes twice', async () => {
  const { origin, requests } = await serve((request, response, earlier) =>
    earlier === 2
      ? response.writeHead(503).end()
      : sendFile(request, response, CONTENT, { mostBytes: 30_000, stalls: earlier === 1 }),
  );
  expect(await fetching({ url: `${origin}/f`, sha256 }, { stall_timeout: '200ms' }).again()).toMatchObject({
    code: 0,
    got: sha256,
  });
  expect(requests.map(({ headers }) => headers.range)).toEqual([
    undefined,
    ...[3, 6, 6, 9, 12, 15].map((start) => `bytes=${start}0000-`),
  ]);
});

test('a killed download goes on in the next run, unless the file has changed', async () => {
  const changed = Buffer.from(CONTENT).reverse();
  for (const [content, etag] of [
    [CONTENT, '"1"'],
    [changed, '"2"'],
  ]) {
    const { origin, requests } = await serve((request, response, earlier) =>
      earlier
        ? sendFile(request, response, content, { etag })
        : sendFile(request, response, CONTENT, { mostBytes: 50_000, stalls: true }),
    );
    const { again, start, cache } = fetching(`${origin}/f`);
    const { child, done } = start(['run'], DIRECT);
    const partial = () => readFileSync(join(cache, 'downloads', readdirSync(join(cache, 'downloads'))[0], 'data'));
    await vi.waitFor(() => expect(partial()).toHaveLength(50_000), 20_000);
    child.kill('SIGKILL');
    await done;
    expect((await again()).got).toBe(sha256Of(content));
    expect(requests[1].headers).toMatchObject({ range: 'bytes=50000-', 'if-range': '"1"' });
  }
});

test.each([
  ['ignores ranges', (response) => response.end(CONTENT)],
  [
    'sends another part',
    (response) =>
      response.writeHead(206, { 'content-range': `bytes 10-19/${CONTENT.length}` }).end(CONTENT.subarray(10, 20)),
  ],
  ['has no such range', (response) => response.writeHead(416).end()],
])('a server that %s still gives the whole file', async (_, answer) => {
  const { origin } = await serve((request, response, earlier) =>
    earlier === 1 ? answer(response) : sendFile(request, response, CONTENT, { mostBytes: earlier ? Infinity : 999 }),
  );
  expect((await fetching(`${origin}/f`).again()).got).toBe(sha256);
});

test.concurrent.for([
  [
    'claims more than it has',
    (response) => response.writeHead(200, { 'content-length': 999_999 }).write(CONTENT, () => response.destroy()),
    'gave up after 5 attempts',
  ],
  [
    'claims less than it has',
    (response) => response.writeHead(200, { 'content-length': 100 }).end(CONTENT.subarray(0, 100)),
    `but ${sha256} is declared`,
  ],
  ['never answers', () => {}, 'the server was silent for 0.1 s'],
  ['has no such file', (response) => response.writeHead(404).end('sorry'), '404 Not Found'],
  ['redirects for ever', (response) => response.writeHead(302, { location: '/f' }).end(), 'edirect'],
  [
    'claims over a gibibyte',
    (response) => response.writeHead(200, { 'content-length': 2 ** 30 + 1 }).write('x'),
    'need --allow-download',
  ],
])('a server that %s gives an error, and nothing is cached', async ([, answer, message], { onTestFinished }) => {
  const { origin } = await serve((_, response) => answer(response), onTestFinished);
  const { again, cli } = fetching({ url: `${origin}/f`, sha256 }, { stall_timeout: 0.1 });
  expect(await again()).toMatchObject({ code: 1, error: expect.stringContaining(message) });
  expect((await cli(['cache', 'list'])).stdout).not.toContain(origin);
});

test('a download that hides its size is stopped at a gibibyte, and goes on once allowed', async () => {
  const chunk = Buffer.alloc(2 ** 24);
  const { origin } = await serve((_, response, earlier) => {
    if (earlier) return response.writeHead(200, { 'content-length': 2 ** 31 }).write('x', () => response.destroy());
    const more = () => response.destroyed || response.write(chunk, more);
    more();
  });
  const { again, start } = fetching(`${origin}/f`);
  expect((await again()).error).toContain('it is still growing; downloads over 1 GiB need --allow-download');
  expect((await start(['setup', '--allow-download'], DIRECT).done).stdout).toContain('gave up after');
});

test('a proxy is used, and secrets reach the server and no record', async () => {
  const [target, proxy] = [
    await serve((_, response) => response.end('direct')),
    await serve((request, response) => sendFile(request, response, CONTENT)),
  ];
  const url = `${target.origin.replace('//', '//me:${SECRET}@')}/f?token=\${SECRET}`;
  const space = fetching(url);
  const result = await space.again([], { http_proxy: proxy.origin, no_proxy: '', SECRET: 'hunter2' });
  expect(result.got).toBe(sha256);
  expect(proxy.requests).toMatchObject([
    { url: `${target.origin}/f?token=hunter2`, headers: { authorization: `Basic ${btoa('me:hunter2')}` } },
  ]);
  expect(result.stdout + result.stderr).not.toContain('hunter2');
  expect(() => execFileSync('grep', ['-r', 'hunter2', result.folder, space.cache])).toThrow();
  expect(
    (await fetching(`${target.origin}/f`).again([], { http_proxy: proxy.origin, no_proxy: '127.0.0.1' })).got,
  ).toBe(sha256Of('direct'));
});

test('a token stays one value, and another does not fetch a declared file again', async () => {
  const { origin, requests } = await serve((_, response) =>
    response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(CONTENT)),
  );
  const { again } = fetching({ url: '${BASE}/f?token=${TOKEN}', sha256 });
  for (const TOKEN of ['a+b#c&50%', 'new']) expect((await again([], { BASE: origin, TOKEN })).got).toBe(sha256);
  expect(requests.map(({ url }) => new URL(url, origin).searchParams.get('token'))).toEqual(['a+b#c&50%']);
});

test('runs side by side share one download', async () => {
  const { origin, requests } = await serve((request, response) =>
    setTimeout(sendFile, 600, request, response, CONTENT),
  );
  const space = catalogue([
    {
      id: 'a',
      matrix: { n: [1, 2] },
      dataset: { use: 'url', truth: { data: `${origin}/f` } },
      workflow: shell('true'),
    },
  ]);
  const first = space.cli(['run', '--jobs', '2', '--out', 'one'], DIRECT);
  await vi.waitFor(() => expect(requests).toHaveLength(1), 20_000);
  expect([await space.cli(['run', '--out', 'two'], DIRECT), await first]).toMatchObject([{ code: 0 }, { code: 0 }]);
  expect(requests).toHaveLength(1);
});

describe('extraction', () => {
  /** Archives come from Python's own writers. */
  function archive(name, entries) {
    const { folder, path } = workspace();
    const script = `
import io, json, sys, tarfile, zipfile
name, entries = sys.argv[1], json.loads(sys.argv[2])
if name.endswith(".zip"):
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED if len(entries) > 1 else zipfile.ZIP_STORED) as file:
        for path, size in entries: file.writestr(path, "x" * size)
else:
    with tarfile.open(name, "w:gz" if name.endswith("gz") else "w") as file:
        for path, what in entries:
            info = tarfile.TarInfo(path)
            if isinstance(what, int): info.size = what
            else: info.type, info.linkname = tarfile.LNKTYPE if "hard" in path else tarfile.SYMTYPE, what
            file.addfile(info, io.BytesIO(b"x" * info.size))`;
    execFileSync('python3', ['-c', script, name, JSON.stringify(entries)], { cwd: folder });
    return readFileSync(path(name));
  }
  const extracting = async (name, bytes, more = {}) => {
    const { origin } = await serve((_, response) => response.end(bytes));
    return fetching({ url: `${origin}/${name}`, extract: true, ...more }).again();
  };
  const FILES = [
    ['d/a.txt', 3],
    ['d/b.dat', 70_000],
  ];

  test.each(['f.zip', 'f.tar', 'f.tar.gz', 'f.tgz'])('%s unpacks, and a file can be picked', async (name) => {
    expect((await extracting(name, archive(name, FILES), { pick: '**/*.dat' })).got).toBe(sha256Of('x'.repeat(70_000)));
  });

  test('gz unpacks, and a link inside a tar is kept', async () => {
    expect(await extracting('f.txt.gz', gzipSync(CONTENT))).toMatchObject({
      got: sha256,
      stage: { artifacts: [{ format: 'txt' }] },
    });
    expect(
      (await extracting('f.tar', archive('f.tar', [...FILES, ['d/e/link', '../a.txt']]), { pick: 'd/e/link' })).got,
    ).toBe(sha256Of('xxx'));
  });

  test.each([
    ['f.zip', [['../escaped', 1]]],
    ['f.tar', [['../escaped', 1]]],
    ['f.tar', [['d/../../escaped', 1]]],
    [
      'f.tar',
      [
        ['out', '..'],
        ['out/escaped', 1],
      ],
    ],
    [
      'f.tar',
      [
        ['here', '.'],
        ['out', 'here/..'],
      ],
    ],
    ['f.tar', [['hard', '../../../../../run.json']]],
  ])('%s with %j is refused', async (name, entries) => {
    const { error, folder } = await extracting(name, archive(name, entries));
    expect(error).toContain(`${name} cannot be extracted`);
    expect(readdirSync(join(folder, 'a/dataset/out/inputs/data'))).toEqual([]);
    expect(existsSync(join(folder, 'a/dataset/out/inputs/escaped'))).toBe(false);
  });

  test.each(['f.zip', 'f.tar.gz', 'f.gz'])('%s is held to its stated size', async (name) => {
    const bytes = name === 'f.gz' ? gzipSync(CONTENT) : archive(name, FILES);
    expect((await extracting(name, bytes, { max_size: '60K' })).error).toContain('it unpacks to over 60 KiB');
  });

  test.each(['f.zip', 'f.tar', 'f.tar.gz', 'f.gz'])(
    '%s is refused when cut short, or when it is a web page',
    async (name) => {
      const bytes = name === 'f.gz' ? gzipSync(CONTENT) : archive(name, FILES);
      for (const damaged of [bytes.subarray(0, bytes.length >> 1), Buffer.from('<html>Please log in</html>')])
        expect((await extracting(name, damaged)).error).toContain('cannot be extracted');
    },
  );

  test('a tar that ends between entries, or holds a sparse file, is refused', async () => {
    expect((await extracting('f.tar', archive('f.tar', FILES).subarray(0, 1024))).error).toContain('it is cut short');
    const { folder } = workspace();
    for (const format of ['gnu', 'pax']) {
      const sparse = execFileSync('sh', ['-c', `truncate -s 1M holes; tar --format=${format} -cS holes`], {
        cwd: folder,
      });
      expect((await extracting('f.tar', sparse)).error).toContain('is a sparse or special file');
    }
  });

  test('a zip from Unix keeps its accents and links', async () => {
    const unix = (destination) => {
      const { folder, path } = workspace();
      const script = `
import zipfile
with zipfile.ZipFile("f.zip", "w") as file:
    file.writestr("QQ.dat", "x")
    link = zipfile.ZipInfo("link"); link.external_attr = 0o120777 << 16
    file.writestr(link, "${destination}")`;
      execFileSync('python3', ['-c', script], { cwd: folder });
      return Buffer.from(readFileSync(path('f.zip'), 'latin1').replaceAll('QQ.dat', '\xc3\xa9.dat'), 'latin1');
    };
    expect((await extracting('f.zip', unix('é.dat'), { pick: 'link' })).got).toBe(sha256Of('x'));
    expect((await extracting('f.zip', unix('../..'))).error).toContain('leads outside its folder');
  });

  test("a zip's checksum is checked", async () => {
    expect((await extracting('f.zip', archive('f.zip', [['a', 500]]).fill('y', 100, 101))).error).toContain(
      '"a" is damaged',
    );
  });
});
