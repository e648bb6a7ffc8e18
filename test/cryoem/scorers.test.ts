import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import * as cryoem from '../../dist/cryoem.js';
import { readAtoms, writePdb } from '../../src/kits/cryoem/formats/atoms.js';
import { readItems } from '../../src/kits/cryoem/formats/items.js';
import { readMotion, writeMotion } from '../../src/kits/cryoem/formats/motion.js';
import { MrcFile, writeMrc } from '../../src/kits/cryoem/formats/mrc.js';
import { writeMicrographs, writeParticles } from '../../src/kits/cryoem/formats/relion.js';
import { fromEuler, MIRROR } from '../../src/kits/cryoem/model/euler.js';
import { resample } from '../../src/numerics/grids.js';
import { withScratch } from '../../src/numerics/memory.js';
import { apply, DEGREE, IDENTITY, plus, product, transposed, turnAbout } from '../../src/numerics/rotations.js';
import { fresh, specimen } from '../support/cryoem.js';
import { workspace } from '../support/workspace.js';

const GRID = { box: 48, pixel_a: 2.5 };
const space = workspace();
let count = 0;
const star = (items) => writeParticles(space.path(`${count++}.star`), () => items, GRID.pixel_a, GRID.box);
const pdb = (atoms) => writePdb(space.path(`${count++}.pdb`), atoms);
const moved = async (model, move) =>
  pdb((await readAtoms(model)).map((atom) => ({ ...atom, position: move(atom.position) })));
const mapOf = async (true_model, grid = GRID) =>
  (await cryoem.modelToMap({ true_model }, { out: fresh(), ...grid })).outputs['truth.map'];

describe('maps and poses', () => {
  const [tilt, frame] = [fromEuler(20, 40, 60), product(fromEuler(-70, 100, 30), MIRROR)];
  const half = product(tilt, product(turnAbout([0, 0, Math.PI]), transposed(tilt)));
  let true_model, map, diameter, true_poses, poses, stack, true_map;
  beforeAll(async () => {
    const made = await specimen(GRID, { symmetry: 'C2', residues: 120 });
    diameter = made.diameter;
    // The symmetry's axis is off z, and the result is a mirror image in a frame of its own.
    true_model = await moved(made.true_model, (position) => apply(tilt, position));
    true_map = await mapOf(true_model);
    map = await mapOf(await moved(true_model, (position) => apply(transposed(frame), position)), {
      box: 40,
      pixel_a: 3.1,
    });
    stack = (await cryoem.simulateParticles({ true_map }, { out: fresh(), count: 200, snr: 0.05, record_poses: true }))
      .outputs;
    true_poses = stack['truth.poses'];
    const error = turnAbout([4 * DEGREE, 0, 0]);
    poses = (await readItems(true_poses)).map((item, row) => ({
      ...item,
      rotation: [MIRROR, error, item.rotation, ...(row % 2 ? [half] : []), frame].reduce(product),
    }));
  });

  test('the command docks a model or a map of another grid, and says that the hand is the other', async () => {
    for (const truth of [true_model, true_map]) {
      const { stdout } = await space.cli(['cryoem', 'dock', truth, map, '--diameter', `${diameter}`, '--json']);
      const { metrics, outputs } = JSON.parse(stdout);
      expect([metrics.hand_flipped, metrics.resolution_fsc143_a, outputs]).toEqual([1, 6.2, {}]);
      expect(metrics.correlation).toBeGreaterThan(0.98);
    }
  });

  test('a true map may lie off its origin', async () => {
    const wide = new MrcFile(await mapOf(true_model, { box: 80, pixel_a: 2.5 }));
    const off = withScratch(() =>
      writeMrc(space.path('off.mrc'), resample(wide.readVolume(), wide.size, IDENTITY, [15.5, 0.5, -9], 0), 2.5),
    );
    const { metrics } = await cryoem.dock({ true_model: off, map: off }, { diameter });
    expect(metrics).toMatchObject({ correlation: expect.closeTo(1, 3), hand_flipped: 0 });
    const scored = await cryoem.scorePoses(
      { poses: star(poses), true_poses, true_map: off },
      { symmetry: 'C2', frame: 'fitted', within_deg: 5 },
    );
    expect(scored.metrics.poses_within).toBe(1);
  });

  test('another protein does not pass for it', async () => {
    const other = await specimen(GRID, { seed: 2 });
    const { metrics } = await cryoem.dock({ true_model, map: other.true_map }, { diameter });
    expect(metrics.correlation).toBeLessThan(0.7);
    expect(metrics.resolution_fsc50_a).toBeGreaterThan(15);
  });

  test('poses are brought through the docking, the hand and the point group', async () => {
    const { docking } = (await cryoem.dock({ true_model, map }, { diameter, out: fresh() })).outputs;
    const score = async (files, options) =>
      (
        await cryoem.scorePoses(
          { poses: star(poses.slice(50).toReversed()), true_poses, true_model, ...files },
          { within_deg: 5, symmetry: 'c2', ...options },
        )
      ).metrics;
    const expected = { pose_error_median_deg: expect.closeTo(4, 0), poses_within: 0.75, posed_share: 0.75 };
    expect(await score({ docking })).toEqual(expected);
    expect(await score({}, { frame: 'fitted' })).toEqual(expected);
    expect((await score({ docking }, { symmetry: 'C1' })).poses_within).toBe(0.375);
    expect((await score({})).poses_within).toBeLessThan(0.05);
    await expect(score({ docking }, { symmetry: 'C5' })).rejects.toThrow('does not have the symmetry C5');
  });

  test('a class has the spread of its views', async () => {
    const items = [0, 90].flatMap((rot) =>
      [50, 57, 60, 63, 70].map((tiltDeg) => ({
        rotation: fromEuler(rot + 180 * (tiltDeg % 2), tiltDeg, 7 * tiltDeg),
        class2d: rot,
      })),
    );
    const table = star([...items, { ...items[0], class2d: 3 }]);
    const { metrics } = await cryoem.scoreClasses({ classes: table, true_poses: table }, { symmetry: 'C2' });
    expect(metrics).toEqual({
      classes: 2,
      class_spread_median_deg: expect.closeTo(3, 3),
      class_spread_max_deg: expect.closeTo(3, 3),
      classified_share: 10 / 11,
    });
  });

  test('a stack has the SNR that was asked for, and shows wrong records', async () => {
    const score = async (particles) =>
      (await cryoem.scoreStack({ particles, true_map, true_poses }, { snr: 0.05 })).metrics;
    const metrics = await score(stack.particles);
    expect(Math.abs(metrics.snr_error)).toBeLessThan(0.04);
    expect(metrics).toMatchObject({
      recorded_pose_error_deg: expect.closeTo(0, 3),
      recorded_shift_error_a: 0,
      recorded_defocus_error_a: 0,
    });
    const reversed = (await readItems(stack.particles)).map((item) => ({
      ...item,
      originA: item.originA.map((value) => -value),
      image: { ...item.image, stack: stack.stack },
    }));
    expect((await score(star(reversed))).snr_error).toBeLessThan(-0.3);
    const otherLens = reversed.map((item) => ({ ...item, optics: { ...item.optics, kv: 200 } }));
    expect((await score(star(otherLens))).recorded_ctf_error_deg).toBeGreaterThan(360);
    const dark = await cryoem.scoreStack(
      { particles: stack.particles, true_map, true_poses },
      { snr: 0.05, dark: true },
    );
    expect(dark.metrics.snr.unavailable).toContain('inverted');
  });

  test('a box that is too small is refused', async () => {
    await expect(mapOf(true_model, { box: 16, pixel_a: 2 })).rejects.toThrow(
      /too small for the model, which needs \d\d/,
    );
  });
});

describe('movies', () => {
  let made, true_map;
  beforeAll(async () => {
    ({ true_map } = await specimen(GRID));
    made = (await cryoem.simulateMovies({ true_map }, { out: fresh(), movies: 2, size: 192, frames: 4, particles: 5 }))
      .outputs;
  });

  test('a seed gives the same movie', async () => {
    const again = (
      await cryoem.simulateMovies({ true_map }, { out: fresh(), movies: 2, size: 192, frames: 4, particles: 5 })
    ).outputs;
    expect(readFileSync(again.movies.movie_0002).equals(readFileSync(made.movies.movie_0002))).toBe(true);
  });

  test('a CTF is matched by name, whichever of U and V comes first, and a missing one is no pass', async () => {
    const true_ctf = made['truth.ctf'];
    const fits = (await readItems(true_ctf)).toReversed().map(({ micrograph, defocus: { uA, vA, angleDeg } }, row) => ({
      micrograph: `job/${micrograph.replace('.mrc', '_DW.mrc')}`,
      defocus: { uA: vA + 100 * row, vA: uA + 100 * row, angleDeg: angleDeg - 90, phaseDeg: 0 },
    }));
    const score = async (items, options) =>
      (
        await cryoem.scoreCtf(
          { true_ctf, ctf: writeMicrographs(space.path('ctf.star'), items, 1, 'micrographs') },
          options,
        )
      ).metrics;
    expect(await score(fits)).toEqual({
      defocus_error_median_a: expect.closeTo(50, 3),
      defocus_error_max_a: expect.closeTo(100, 3),
      astigmatism_error_max_a: expect.closeTo(0, 2),
      phase_error_max_deg: 0,
      ctf_missing: 0,
    });
    expect((await score([fits[0]])).defocus_error_max_a).toEqual({ unavailable: 'movie_0001 has no result' });
    expect(await score([fits[0]], { allow_missing: true })).toMatchObject({
      defocus_error_max_a: expect.closeTo(0, 3),
      ctf_missing: 1,
    });
  });

  test('motion loses its offset, and leaves out unused frames', async () => {
    const true_motion = made['truth.motion'].movie_0001;
    const shifts = (await readMotion(true_motion)).map((shift, frame) =>
      frame === 0 ? undefined : plus(shift, [frame === 3 ? 5.5 : 5, -2]),
    );
    const files = { true_motion, motion: writeMotion(space.path('shifts.star'), shifts) };
    expect((await cryoem.scoreMotion(files)).metrics.motion_error_max_px.unavailable).toContain('most_unused');
    const { metrics } = await cryoem.scoreMotion(files, { most_unused: 1 });
    expect(metrics).toMatchObject({
      motion_error_max_px: expect.closeTo(0.5, 5),
      motion_error_rms_px: expect.closeTo(0.5 / Math.SQRT2, 5),
      unused_frames: 1,
    });
  });

  test('a micrograph must be that of its own movie', async () => {
    const true_micrographs = made['truth.micrographs'];
    expect(
      (await cryoem.scoreMicrographs({ true_micrographs, micrographs: true_micrographs })).metrics
        .micrograph_correlation,
    ).toBeCloseTo(1, 4);
    const micrographs = space.write('movie_0001.mrc', readFileSync(true_micrographs.movie_0002));
    expect(
      (await cryoem.scoreMicrographs({ true_micrographs, micrographs }, { allow_missing: true })).metrics
        .micrograph_margin,
    ).toBeLessThan(-0.6);
  });

  test('picks match one to one, in Å', async () => {
    const true_picks = made['truth.picks'];
    const [, ...items] = (await readItems(true_picks)).map((item) => ({ ...item, at: plus(item.at, [3, 4]) }));
    const score = async (radius_a) =>
      (await cryoem.scorePicks({ true_picks, picks: star([...items, ...items.slice(0, 3)]) }, { radius_a })).metrics;
    expect(await score(13)).toEqual({
      picks: 12,
      pick_recall: 0.9,
      pick_precision: 0.75,
      centring_error_rms_a: expect.closeTo(12.5, 4),
    });
    expect((await score(12)).pick_recall).toBe(0);
  });
});

test("a nanoparticle's hand is a tie, and its atoms are matched through the docking or a shift", async () => {
  const grid = { box: 64, pixel_a: 0.45 };
  const { true_model } = await specimen(grid, { nanoparticle_a: 20 });
  const atoms = await readAtoms(true_model);
  expect(atoms).toHaveLength(321);
  const turned = await moved(true_model, (position) =>
    plus(apply(fromEuler(10, 20, 30), position), [14.4, 14.4, 14.4]),
  );
  const { metrics, outputs } = await cryoem.dock(
    { true_model, map: await mapOf(turned, grid) },
    { diameter: 22, out: fresh() },
  );
  expect(metrics.hand_flipped.unavailable).toContain('dock alike');
  const score = async (files) => (await cryoem.scoreAtoms({ true_model, ...files })).metrics;
  expect(await score({ atoms: turned, docking: outputs.docking })).toMatchObject({
    atom_recall: 1,
    atom_error_rms_a: expect.closeTo(0, 1),
  });
  const part = pdb(atoms.slice(107).map((atom) => ({ ...atom, position: plus(atom.position, [50, 3, 1]) })));
  expect(await score({ atoms: part })).toMatchObject({
    atom_recall: 2 / 3,
    atom_precision: 1,
    atom_error_rms_a: expect.closeTo(0, 3),
  });
});
