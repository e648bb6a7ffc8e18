import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { describeFile, project } from '../../dist/cryoem.js';
import { readAtoms } from '../../src/kits/cryoem/formats/atoms.js';
import { readCs } from '../../src/kits/cryoem/formats/cryosparc.js';
import { readItems } from '../../src/kits/cryoem/formats/items.js';
import { readMotion } from '../../src/kits/cryoem/formats/motion.js';
import { MrcFile, withMrc } from '../../src/kits/cryoem/formats/mrc.js';
import { nameFinder } from '../../src/kits/cryoem/formats/names.js';
import { writeParticles } from '../../src/kits/cryoem/formats/relion.js';
import { columnOf, readStar } from '../../src/kits/cryoem/formats/star.js';
import { fromEuler, toEuler } from '../../src/kits/cryoem/model/euler.js';
import { correlation } from '../../src/numerics/grids.js';
import { floats, withScratch } from '../../src/numerics/memory.js';
import { apply } from '../../src/numerics/rotations.js';
import { dataFile, fresh } from '../support/cryoem.js';
import { testWithData, workspace } from '../support/workspace.js';

const file = (name, content) => workspace().write(name, content);
const near = (text) =>
  expect.toSatisfy((value) => Math.abs(value - Number(text)) <= 2e-5 * Math.abs(text) + 1e-9, text);

/** For each outside program that described some files: a check against what it said. */
const CHECKS = {
  async mrcfile(path, said) {
    const { metrics } = await describeFile({ file: path });
    expect(metrics).toMatchObject({
      least: near(said.min),
      most: near(said.max),
      mean: near(said.mean),
      deviation: near(said.sd),
    });
    await withMrc([path], ([mrc]) => {
      const { stored, axes, start, voxelA } = mrc.header;
      expect([stored, axes.map((axis) => axis + 1), start].map(String)).toEqual([
        said['nx,ny,nz'],
        said.axes,
        said.start,
      ]);
      expect(voxelA.slice(0, 2)).toEqual(
        said.voxel
          .split(',')
          .slice(0, 2)
          .map((size) => expect.closeTo(Number(size), 3)),
      );
      const values = withScratch(() => Float32Array.from(mrc.readStored(0, floats(stored[0] * stored[1] * stored[2]))));
      expect([values[1], values[values.length >> 1]]).toEqual([near(said['flat[1]']), near(said['flat[size//2]'])]);
    });
  },
  async gemmi(path, said, text) {
    const [atoms, { metrics }] = [await readAtoms(path), await describeFile({ file: path })];
    expect([false, true].map((side) => atoms.filter(({ isHetero }) => isHetero === side).length)).toEqual([
      +said.ATOM,
      +said.HETATM,
    ]);
    expect(['x', 'y', 'z'].map((axis) => metrics[`centroid_${axis}_a`])).toEqual(
      JSON.parse(/\[.*\]/.exec(text)).map((value) => expect.closeTo(value, 2)),
    );
    expect(metrics.diameter_a / 2).toBeCloseTo(Number(said.max_radius), 1);
  },
  async 'line reader'(path, said, text) {
    const tables = await readStar(path);
    const shapes = Array.from(
      text.matchAll(/data_(\w*): (\d+) labels(?: x (\d+))?/g),
      ([, block, labels, rows = 1]) => [block, +labels, +rows],
    );
    expect(tables.map(({ block, labels, rows }) => [block, labels.length, rows.length])).toEqual(shapes);
    if (said.rlnDefocusU) expect((await readItems(path))[0].defocus.uA).toBe(Number.parseFloat(said.rlnDefocusU));
    if (said.rlnAngleRot) expect(tables.at(-1).rows[0][columnOf(tables.at(-1), 'rlnAngleRot')]).toBe(said.rlnAngleRot);
  },
  async numpy(path, said) {
    const { rows, fields } = readCs(path);
    expect([rows, fields.length, (await readItems(path))[0].defocus.uA]).toEqual([
      +said.rows,
      +said.fields,
      +said['ctf/df1_A[0]'],
    ]);
  },
};

testWithData('every public file reads as the outside programs read it', async () => {
  const rows = readFileSync(dataFile('SOURCES.tsv'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => line.split('\t'));
  const checked = rows
    .map(([name, , , , , text]) => [name, text, CHECKS[text.split(':')[0]]])
    .filter(([, , check]) => check);
  expect(checked.length).toBeGreaterThan(40);
  for (const [name, text, check] of checked)
    await check(
      dataFile(name),
      Object.fromEntries(Array.from(text.matchAll(/(\S+)=(\S+)/g), ([, key, value]) => [key, value])),
      text,
    );
});

testWithData('packages agree on the same particles', async () => {
  const [cs, star, old, newer, ctffind] = await Promise.all(
    [
      'cs/empiar_10076_7.cs',
      'particles/empiar_10076_7.star',
      'star/relion30_particles.star',
      'star/relion31_particles.star',
      'ctf/WRONG_ctffind_00021.txt',
    ].map((name) => readItems(dataFile(name))),
  );
  const { defocus, pixelA, image } = star[6];
  expect(cs[6]).toMatchObject({
    image,
    pixelA: near(pixelA),
    defocus: { uA: near(defocus.uA), angleDeg: near(defocus.angleDeg) },
  });
  expect(old[0].rotation).toEqual(newer[0].rotation);
  expect(ctffind).toMatchObject([
    { micrograph: expect.stringContaining('00021'), defocus: { vA: 35846.542969, angleDeg: -14.849661 } },
  ]);
  expect((await readMotion(dataFile('star/relion5_motion_00021.star')))[1]).toEqual([0.960904, -0.81203]);
});

testWithData("an odd box projects as RELION's published projections of it", async () => {
  // In an odd box, RELION puts the origin one pixel further on.
  const items = await readItems(dataFile('particles/rln_proj_65_centered.star'));
  const poses = writeParticles(
    workspace().path('a.star'),
    () => items.map((item) => ({ ...item, originA: [-1, -1] })),
    1,
    65,
  );
  const files = { true_map: dataFile('maps/70S_65.mrc'), poses };
  await expect(project(files, { out: fresh() })).rejects.toThrow(
    '70S_65.mrc: it does not state its pixel size; give --pixel-a',
  );
  const { outputs } = await project(files, { out: fresh(), pixel_a: 1 });
  const [ours, theirs] = [outputs.stack, dataFile('particles/rln_proj_65_centered.mrcs')].map(
    (path) => new MrcFile(path),
  );
  withScratch(() => expect(correlation(ours.readVolume().data, theirs.readVolume().data)).toBeGreaterThan(0.99));
});

test('Euler angles follow the convention, and come back from their matrix', () => {
  expect(apply(fromEuler(30, 50, 70), [10, 5, -7]).slice(0, 2)).toEqual([
    expect.closeTo(3.658, 3),
    expect.closeTo(-12.009, 3),
  ]);
  const angle = fc.oneof(fc.constantFrom(0, 180), fc.integer({ min: -360, max: 360 }));
  fc.assert(
    fc.property(angle, angle, angle, (...angles) => {
      const matrix = fromEuler(...angles);
      expect(fromEuler(...toEuler(matrix))).toEqual(matrix.map((value) => expect.closeTo(value, 9)));
    }),
  );
});

test('STAR may be typed freely', async () => {
  const text =
    '\ufeffMy particles\r\n\r\nDATA_\r\nloop_\r\n_RLNcoordinateX\r\n_rlnCoordinateY #2\r\n_rlnMicrographName\r\n\r\n 1,5\t2D1  "a b.mrc" # one\r\n3 4 data_1.mrc';
  const expected = [
    { at: [1.5, 20], micrograph: 'a b.mrc' },
    { at: [3, 4], micrograph: 'data_1.mrc' },
  ];
  for (const content of [text, gzipSync(text)])
    expect(await readItems(file('a.star', content))).toMatchObject(expected);
});

test("SIMPLE's text and boxes are brought to RELION's units and centres", async () => {
  const [item, rejected] = await readItems(
    file('a.txt', 'y=-2 e2=50.0 e1=30 e3=70 x=1.5 dfx=1.2 dfy=1.1 angast=10 phshift=3.14159265 state=1.000\nstate=0.0'),
  );
  expect(item).toMatchObject({
    rotation: fromEuler(30, 50, 70),
    originPx: [1.5, -2],
    defocus: { uA: 12_000, vA: 11_000, angleDeg: 10, phaseDeg: near(180) },
  });
  expect(rejected.isRejected).toBe(true);
  expect(await readItems(file('a.box', '10 20 64 64 -3\n'))).toMatchObject([{ at: [42, 52] }]);
});

test("SIMPLE's parameters of a simulated movie give its shifts and its defocus", async () => {
  const path = file('simulate_movie_params.txt', 'x2=1.5 y2=-2 x1=0.0 y1=0.0 dfx=1.6 dfy=1.4 angast=20.0\n');
  expect(await readMotion(path)).toEqual([
    [0, 0],
    [1.5, -2],
  ]);
  expect(await readItems(path)).toMatchObject([{ defocus: { uA: 16_000, vA: 14_000, angleDeg: 20 } }]);
});

test('a result is of the longest true name that it holds', () => {
  const find = nameFinder(['mic_1', 'mic_10', 'mic_1_b']);
  expect(['0123_MIC_10_DW.mrc', 'mic_1_b_autopick.star', 'job/mic_1/shifts.txt'].map(find)).toEqual([
    'mic_10',
    'mic_1_b',
    'mic_1',
  ]);
  expect(() => find('mic_100.mrc')).toThrow('named after no micrograph');
});

testWithData.each([
  ['maps/1ake.mrc', 500_000],
  ['maps/1ake.mrc', 100],
  ['models/6vxx.cif.gz', 300_000],
  ['star/relion31_particles.star', 5000],
  ['cs/empiar_10076_7.cs', 2000],
])('%s is refused when cut at %i bytes', async (name, length) => {
  const cut = file(name, readFileSync(dataFile(name)).subarray(0, length));
  await expect(describeFile({ file: cut })).rejects.toThrow(new RegExp(`${name}.*cut short`));
});
