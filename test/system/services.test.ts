import { createHash } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { readData } from '../support/proteomics.js';
import { serve } from '../support/server.js';
import { catalogue, shell } from '../support/workspace.js';

const DIRECT = { http_proxy: '', https_proxy: '', SECRET: 'hunter2' };

/** Each call runs it anew, with the same cache. */
function experiment(stages, role) {
  const workflow = { use: 'command', run: ['cp', `{in.${role}}`, 'got'] };
  const space = catalogue([{ id: 'a', ...stages, workflow: role ? workflow : shell('true') }]);
  let runs = 0;
  return async (env) => {
    const out = `run${runs++}`;
    await space.cli(['run', '--out', out], { ...DIRECT, ...env });
    const result = JSON.parse(space.read(`${out}/summary.json`)).experiments.a;
    return { ...result, got: result.error || !role ? undefined : space.read(`${out}/a/workflow/out/got`) };
  };
}

describe.skipIf(!process.env.TRUTHGATE_DATA)('PRIDE', () => {
  const NAME = 'PRIDE_Exp_Complete_Ac_22134.pride.mgf.gz';
  const MGF = 'BEGIN IONS\nEND IONS\n';
  const PACKED = gzipSync(MGF);
  const archive = async (change = () => {}, busyAnswers = 0) => {
    const server = await serve(({ url }, response, earlier) => {
      if (earlier < busyAnswers) return response.writeHead(429).end();
      if (url === `/pride/data/archive/2012/03/PXD000001/generated/${NAME}`) return response.end(PACKED);
      if (url !== '/projects/PXD000001/files/all') return response.end('[]');
      const files = JSON.parse(
        readData('pride/PXD000001_files.json').replaceAll('ftp://ftp.pride.ebi.ac.uk', server.origin),
      );
      change(files[1]);
      response.end(JSON.stringify(files));
    });
    const fetching = (more) =>
      experiment(
        {
          dataset: {
            use: 'proteomics/pride',
            api: server.origin,
            accession: 'pxd000001',
            spectra: NAME,
            extract: true,
            ...more,
          },
        },
        'spectra',
      );
    return { ...server, fetching };
  };

  test('a file with a wrong listed size arrives, is recorded, and then works offline', async () => {
    const again = (await archive(undefined, 1)).fetching();
    const { got, stages } = await again();
    expect(got).toBe(MGF);
    expect(stages[0].warnings[0]).toContain(`PRIDE lists 16448103 bytes for ${NAME}, but sent ${PACKED.length}`);
    expect(stages[0].downloads[1].sha256).toBe(createHash('sha256').update(PACKED).digest('hex'));
    expect((await again({ TRUTHGATE_OFFLINE: '1' })).got).toBe(MGF);
  });

  test('where the size is right, the checksum must be', async () => {
    const wrong = await archive((file) => Object.assign(file, { fileSizeBytes: PACKED.length }));
    expect((await wrong.fetching()()).error).toMatchObject({
      class: 'download',
      message: expect.stringContaining('checksum'),
    });
    const checksum = createHash('sha1').update(PACKED).digest('hex');
    const right = await archive((file) => Object.assign(file, { fileSizeBytes: PACKED.length, checksum }));
    expect((await right.fetching()()).got).toBe(MGF);
  });

  test('an unknown project or file is named, and asked for again', async () => {
    const { fetching, requests } = await archive();
    const unknown = fetching({ accession: 'PXD999999' });
    for (const _ of [1, 2])
      expect((await unknown()).error).toMatchObject({
        class: 'download',
        message: expect.stringContaining('unknown or private'),
      });
    expect(requests).toHaveLength(2);
    expect((await fetching({ spectra: NAME.slice(0, -3) })()).error.message).toContain(`did you mean "${NAME}"`);
  });
});

describe('UniProt', () => {
  const query = '(organism_id:9606) AND (gene:a&b)';
  const service = async ({ releases = ['2026_04'], total = 3, next, ...parameters } = {}) => {
    const server = await serve(({ url }, response, earlier) => {
      const asked = new URL(url, server.origin).searchParams;
      const page = Number.parseInt(asked.get('cursor') ?? '0', 10);
      if (page === 0 && asked.get('query') !== query)
        return response.writeHead(400).end(JSON.stringify({ url, messages: ["'colour' is not a valid search field"] }));
      const link = next?.(server.origin) ?? `${server.origin}/search?fields=a,b&cursor=${page + 1}&leak=\${SECRET}`;
      response.writeHead(200, {
        'x-uniprot-release': releases[Math.min(earlier, releases.length - 1)],
        'x-uniprot-release-date': '02-September-2026',
        'x-total-results': total,
        ...(page < 2 && total > 0 && { link: `<${link}>; rel="next"` }),
      });
      response.end(total > 0 ? `>sp|P${page}|A_HUMAN\nAAK\n` : '');
    });
    return {
      ...server,
      again: experiment({ database: { use: 'proteomics/uniprot', api: server.origin, query, ...parameters } }, 'fasta'),
    };
  };

  test('all pages are joined, the release is recorded, and a link expands no variable', async () => {
    const { again, requests } = await service();
    const { got, stages, metrics } = await again();
    expect(got.match(/P\d/g)).toEqual(['P0', 'P1', 'P2']);
    expect([metrics.proteins, stages[0].identity]).toEqual([
      3,
      { release: '2026_04', releaseDate: '02-September-2026' },
    ]);
    expect((await again()).got).toBe(got);
    expect(requests.map(({ url }) => url.includes('hunter2'))).toEqual([false, false, false]);
  });

  test('a release that changes between pages is never mixed', async () => {
    const { again } = await service({ releases: ['2026_03', '2026_04'] });
    expect((await again()).error.message).toContain('changed between pages');
    expect((await again()).stages[0].identity.release).toBe('2026_04');
  });

  test.each([
    [{ query: 'colour:red' }, 'download', "'colour' is not a valid search field"],
    [{ total: 4 }, 'download', 'sent 3 of 4 entries'],
    [{ total: 0 }, 'empty', 'no UniProt entry matches'],
    [{ total: 2e6 }, 'settings', 'the limit is 1000000'],
    [{ release: '2025_01' }, 'download', 'release 2026_04, not 2025_01'],
    [{ next: (origin) => `${origin}/search?cursor=1` }, 'download', 'one that came before'],
  ])('%j is an error', async (settings, errorClass, message) => {
    expect((await (await service(settings)).again()).error).toMatchObject({
      class: errorClass,
      message: expect.stringContaining(message),
    });
  });
});

test('an entry of the PDB is downloaded by its id', async () => {
  const labels = ['type_symbol', 'Cartn_x', 'Cartn_y', 'Cartn_z'].map((label) => `_atom_site.${label}\n`).join('');
  const { origin, requests } = await serve((_, response) =>
    response.end(gzipSync(`data_1ABC\nloop_\n${labels}C 0 0 0\nO 3 4 0\n`)),
  );
  const { metrics } = await experiment({ dataset: { use: 'cryoem/model', pdb: '1abc', archive: origin } })();
  expect([requests[0].url, metrics.model_diameter_a]).toEqual(['/1ABC.cif.gz', 5]);
});
