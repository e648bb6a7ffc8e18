import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT, workspace } from '../support/workspace.js';

const SELECTION = ['--dir', join(ROOT, 'examples/cryoem-packages'), '--label', 'simple'];
const env = { SIMPLE_PIPELINE: join(ROOT, 'test/support/like-simple.mjs') };

test("SIMPLE's files are scored and drawn, and each gate can fail", async () => {
  const space = workspace();
  const { code, results } = await space.run(SELECTION, env);
  expect(code).toBe(0);
  expect(results['simple-preprocess'].metrics).toMatchObject({
    pick_recall: 1,
    poses_within: 1,
    unused_frames: 3,
    astigmatism_error_max_a: expect.closeTo(0, 2),
  });
  expect(results['simple-preprocess'].metrics.centring_error_rms_a).toBeLessThan(2);
  expect(results['simple-solve3d'].metrics).toMatchObject({ poses_within: 0.9, hand_flipped: 0 });
  for (const title of ['Drift of movie', 'Picks on movie', 'Fourier shell correlation', 'Central sections'])
    expect(space.read('run/report.html')).toContain(title);
  const { findings } = JSON.parse((await space.cli(['audit', ...SELECTION, '--json'], env)).stdout);
  expect(findings.map(({ outcome }) => outcome)).toEqual(Array(5).fill('tripped'));
});
