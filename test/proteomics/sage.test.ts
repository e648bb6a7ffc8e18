import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { create } from 'tar';
import { expect, test } from 'vitest';
import { serve } from '../support/server.js';
import { catalogue, ROOT, testWithData, workspace } from '../support/workspace.js';

const executable = join(ROOT, 'test/support/recorded-sage.mjs');
const MZML = '<mzML></mzML>';
const FILES = Object.fromEntries(
  Object.entries({
    ...Object.fromEntries(['good', 'malformed', 'unrelated', 'panic'].map((name) => [`${name}.mzML`, MZML])),
    'vendor.raw': Buffer.from([1, 0xa1]),
    'cut.mzML': '<mzML>',
    'holed.mzML': '<mzML><spectrumList count="2000"></mzML>',
    'db.fasta': '>a\nK\n',
    'sage.json': '{"fragment_tol": {"ppm": [-9, 9]}, "database": {"enzyme": {"mised_cleavages": 2}}}',
    'bad.json': '{}',
  }).map(([name, content]) => [`experiments/${name}`, content]),
);
const search = (id, spectra, sage) => ({
  id,
  dataset: { use: 'files', inputs: { spectra, fasta: 'db.fasta' } },
  workflow: { use: 'proteomics/sage', settings: 'sage.json', ...sage },
  scorers: [
    { use: 'proteomics/expected', peptides: 'YICDNQDTISSK', level: 'psm' },
    { use: 'proteomics/score', module: 'dda-ion-qexactive' },
  ],
});

testWithData("Sage's run is recorded, and each failure has its class and cause", async () => {
  const faults = {
    'malformed.mzML': ['format', 'read no spectra from malformed.mzML (Sage: XML parsing error'],
    'vendor.raw': ['format', "Thermo's own format"],
    'holed.mzML': ['format', 'only 1684 of the 2000 spectra'],
    'cut.mzML': ['format', 'cut short'],
    'unrelated.mzML': ['empty', 'matched none'],
    'panic.mzML': ['crash', 'index out of bounds'],
  };
  const experiments = ['good.mzML', ...Object.keys(faults)].map((name) => search(name, name, { executable }));
  const space = catalogue(
    [...experiments, search('settings', 'good.mzML', { executable, settings: 'bad.json' })],
    FILES,
  );
  const { results } = await space.run(['--jobs', '2']);
  expect(results['good.mzML'].metrics).toMatchObject({ accepted_psms: 112, recovered_peptides: 1, nr_feature: 1579 });
  const stage = results['good.mzML'].stages[1];
  expect(stage.identity.version).toBe('0.14.6');
  expect(stage.warnings).toEqual(['Sage does not know the setting "database.enzyme.mised_cleavages", and ignores it']);
  expect(stage.artifacts.map(({ role }) => role)).toEqual(['psms', 'settings', 'quant']);
  expect(space.read('run/good.mzML/workflow/command.txt')).toContain('--batch-size 1');
  for (const [id, [errorClass, message]] of Object.entries({
    ...faults,
    settings: ['settings', 'missing field `fragment_tol`'],
  }))
    expect(results[id].error, id).toMatchObject({ class: errorClass, message: expect.stringContaining(message) });
});

testWithData('without an executable, the release for this platform is downloaded once', async () => {
  const release = workspace({ 'sage-v0.14.7/sage': `#!/bin/sh\nexec "${executable}" "$@"\n` });
  chmodSync(release.path('sage-v0.14.7/sage'), 0o755);
  await create({ gzip: true, cwd: release.folder, file: release.path('sage.tgz') }, ['sage-v0.14.7']);
  const { origin, requests } = await serve((_, response) => response.end(readFileSync(release.path('sage.tgz'))));
  const { results } = await catalogue([search('a', 'good.mzML', { releases: origin })], FILES).run([], {
    http_proxy: '',
  });
  expect(results.a.metrics.accepted_psms).toBe(112);
  expect(requests.map(({ url }) => url)).toEqual([
    expect.stringMatching(/^\/v0\.14\.7\/sage-v0\.14\.7-\w+-(unknown-linux-musl|apple-darwin)\.tar\.gz$/),
  ]);
  expect(results.a.stages[1].downloads[0].sha256).toHaveLength(64);
});

test('the starter and the examples are valid', async () => {
  const space = workspace();
  await space.cli(['init', 'proteomics']);
  expect((await space.cli(['list'])).stdout).toContain('identify--comet');
  expect(await space.cli(['check', '--dir', join(ROOT, 'examples/proteomics')])).toMatchObject({ code: 0 });
});
