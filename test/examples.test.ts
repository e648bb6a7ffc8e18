import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT, workspace } from './support/workspace.js';

test('the examples pass, and the finder scores the same through command as directly', async () => {
  const { code, results } = await workspace().run(['--dir', join(ROOT, 'examples'), '--jobs', '2']);
  expect(code).toBe(0);
  const scores = (id) =>
    Object.entries(results[id].metrics).filter(([name]) => /^(complete|reliab|position|flux|peak_flux)/.test(name));
  expect(scores('sparse-field--built-in').length).toBeGreaterThan(15);
  expect(scores('sparse-field--built-in-as-command')).toEqual(scores('sparse-field--built-in'));
});

test('a bad threshold fails the radio example with the whole message', async () => {
  const text = readFileSync(join(ROOT, 'examples/radio.yaml'), 'utf8').replace(
    'detection_sigma: 5',
    'detection_sigma: 12',
  );
  const { code, stdout } = await workspace({ 'experiments/radio.yaml': text }).run(['crowded-field']);
  expect(code).toBe(1);
  expect(stdout).toMatch(
    /^crowded-field: completeness_snr10 = 0\.9\d\d?, floor >= 0\.99 \(10 sigma is 5 sigma clear of the threshold\) experiments\/radio\.yaml:14$/m,
  );
});

test.each([[[]], [['radio']], [['cryoem']]])(
  'init %j writes a catalogue that passes, and never overwrites it',
  async (kit) => {
    const space = workspace();
    expect((await space.cli(['init', ...kit])).code).toBe(0);
    const run = await space.cli(['run']);
    expect(run.code).toBe(0);
    expect(space.read(/^Report: (.*)$/m.exec(run.stdout)[1])).toContain('<title>PASSED');
    expect(await space.cli(['init', ...kit])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('already exists'),
    });
  },
);
