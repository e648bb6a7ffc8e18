import { execFileSync } from 'node:child_process';
import { dirname } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import * as cryoem from '../../dist/cryoem.js';
import { readItems } from '../../src/kits/cryoem/formats/items.js';
import { MrcFile } from '../../src/kits/cryoem/formats/mrc.js';
import { fromEuler } from '../../src/kits/cryoem/model/euler.js';
import { operatorsOf, standardGenerators } from '../../src/kits/cryoem/model/symmetry.js';
import { withScratch } from '../../src/numerics/memory.js';
import { angleBetweenDeg } from '../../src/numerics/rotations.js';
import { dataFile, fresh, specimen } from '../support/cryoem.js';
import { python } from '../support/peers.js';
import { testWithData, workspace } from '../support/workspace.js';

const relion = (line, cwd) =>
  execFileSync(line.split(' ')[0], line.split(' ').slice(1), { cwd, encoding: 'utf8', stdio: 'pipe' });
let true_map;
beforeAll(async () => {
  ({ true_map } = await specimen({ box: 64, pixel_a: 1.7 }));
});

test("projections with shifts, astigmatism and a phase plate are RELION's", async () => {
  const space = workspace();
  const rows = [
    '30 50 70 4.2 -7.7 21000 15000 35 0',
    '-120 100 200 -3 9 9000 12000 110 60',
    '10 180 -40 0.5 0.2 30000 29000 0 0',
  ];
  const labels =
    'AngleRot AngleTilt AnglePsi OriginXAngst OriginYAngst DefocusU DefocusV DefocusAngle PhaseShift OpticsGroup';
  const loop = (names) => `loop_\n${names.replace(/(\w+) ?/g, '_rln$1\n')}`;
  const optics = loop(
    'OpticsGroup OpticsGroupName Voltage SphericalAberration AmplitudeContrast ImagePixelSize ImageSize ImageDimensionality',
  );
  space.write(
    'poses.star',
    `# version 30001\ndata_optics\n${optics}1 a 200 1.4 0.07 1.7 64 2\n\n# version 30001\ndata_particles\n${loop(labels)}${rows.join(' 1\n')} 1\n`,
  );
  expect(
    (await space.cli(['cryoem', 'project', true_map, '--poses', 'poses.star', '--out', 'ours', '--ctf'])).code,
  ).toBe(0);
  relion(`relion_project --i ${true_map} --o theirs --ang poses.star --angpix 1.7 --ctf`, space.folder);
  const script = `
import io, mrcfile
ours, theirs = mrcfile.read("ours/particles.mrcs"), mrcfile.read("theirs.mrcs")
least = min(np.corrcoef(a.ravel(), b.ravel())[0, 1] for a, b in zip(ours, theirs))
print(json.dumps([float(least), float(ours.std() / theirs.std()), all(mrcfile.validate(path, io.StringIO()) for path in ("ours/particles.mrcs", given))]))`;
  const [least, scale, isValid] = python(script, true_map, space.folder);
  expect(least).toBeGreaterThan(0.998);
  expect([scale, isValid]).toEqual([expect.closeTo(1, 2), true]);
});

test('RELION reconstructs our particles, and measures the same FSC', async () => {
  const { outputs } = await cryoem.simulateParticles(
    { true_map },
    { out: fresh(), count: 600, snr: 10, record_poses: true },
  );
  const folder = dirname(outputs.particles);
  relion('relion_reconstruct --i particles.star --o map.mrc --ctf', folder);
  const { metrics } = await cryoem.fsc({ true_map, map: `${folder}/map.mrc` });
  expect(metrics.fsc_least_to_half_nyquist).toBeGreaterThan(0.99);
  const table = relion(`relion_image_handler --i ${true_map} --fsc map.mrc --angpix 1.7`, folder);
  const theirs = Array.from(table.matchAll(/^\s*\d+\s+\S+\s+\S+\s+(\S+)\s*$/gm), ([, fsc]) => Number(fsc));
  expect(metrics.fsc_least_to_half_nyquist).toBeCloseTo(Math.min(...theirs.slice(1, 17)), 4);
});

test.each(['C3', 'D2', 'D5', 'T', 'O', 'I'])("the operators of %s are RELION's", (group) => {
  const said = relion(`relion_refine --sym ${group} --print_symmetry_ops`, workspace().folder);
  const theirs = said
    .split(/R\(\d+\)=/)
    .slice(1)
    .map((block) =>
      block
        .match(/-?[\d.]+(e-?\d+)?/g)
        .slice(0, 9)
        .map(Number),
    );
  const ours = operatorsOf(standardGenerators(group));
  expect(theirs).toHaveLength(ours.length);
  for (const operator of theirs)
    expect(Math.min(...ours.map((each) => angleBetweenDeg(each, operator)))).toBeLessThan(0.5);
});

test('every mode, byte order and order of axes reads as mrcfile wrote it', () => {
  const space = workspace();
  const script = `
import itertools, mrcfile
volume, names = np.arange(-20, 40).reshape(3, 4, 5), []
for kind, end, axes in itertools.product(["i1", "i2", "f4", "u2", "f2"], "<>", itertools.permutations(range(3))):
    names.append(f"{len(names)}.mrc")
    with mrcfile.new(names[-1], np.ascontiguousarray((volume + 20 * (kind == "u2")).transpose([2 - axis for axis in axes[::-1]]), end + kind)) as file:
        file.header.mapc, file.header.mapr, file.header.maps = [axis + 1 for axis in axes]
print(json.dumps(names))`;
  for (const name of python(script, 0, space.folder)) {
    const file = new MrcFile(space.path(name));
    const first = file.header.mode === 6 ? 0 : -20;
    expect([file.size, withScratch(() => [...file.readVolume().data])], name).toEqual([
      [5, 4, 3],
      Array.from({ length: 60 }, (_, at) => first + at),
    ]);
  }
});

testWithData.each([
  ['3enl.pdb.gz', 1.1, 96],
  ['6vxx.cif.gz', 3.3, 64],
])("the map of %s has gemmi's structure factors", async (name, pixel_a, box) => {
  const true_model = dataFile(`models/${name}`);
  const map = (await cryoem.modelToMap({ true_model }, { out: fresh(), pixel_a, box })).outputs['truth.map'];
  const script = `
import gemmi, mrcfile
structure, side = gemmi.read_structure(given["true_model"]), given["box"] * given["pixel_a"]
centroid = np.mean([each.atom.pos.tolist() for each in structure[0].all()], 0)
structure[0].transform_pos_and_adp(gemmi.Transform(gemmi.Mat33(), gemmi.Vec3(*-centroid)))
cell = gemmi.UnitCell(side, side, side, 90, 90, 90)
calculator = gemmi.StructureFactorCalculatorE(cell)
spectrum = np.fft.fftn(np.fft.ifftshift(mrcfile.read(given["map"]))).conj() * given["pixel_a"] ** 3
indices = [(0, 0, 0)] + [tuple(each) for each in np.random.default_rng(1).integers(-given["box"] // 4, given["box"] // 4, (60, 3))]
def passed(index):
    u = 1.21 * (2 * np.pi * index / given["box"]) ** 2 / 2
    return np.exp(-u) * (1 + u + u * u / 2 + u ** 3 / 6)
theirs = np.array([calculator.calculate_sf_from_model(structure[0], index) * np.prod(passed(np.array(index))) for index in indices])
ours = np.array([spectrum[index[::-1]] for index in indices])
print(json.dumps([abs(ours[0] / theirs[0]), np.linalg.norm((ours - theirs)[1:]) / np.linalg.norm(theirs[1:])]))`;
  const [total, error] = python(script, { true_model, map, pixel_a, box });
  expect(total).toBeCloseTo(1, 2);
  expect(error).toBeLessThan(0.01);
});

test("a .cs file is joined to its passthrough, and its rotation vectors are those of the particle's frame", async () => {
  const space = workspace();
  const script = `
from scipy.spatial.transform import Rotation
pose = Rotation.from_euler("ZYZ", [30, 50, 70], degrees=True).as_rotvec()
own = [("uid", "<u8"), ("alignments3D/pose", "<f4", (3,)), ("alignments3D/shift", "<f4", (2,)), ("alignments3D/psize_A", "<f4")]
rest = [("uid", "<u8"), ("location/micrograph_shape", "<u4", (2,)), ("location/center_x_frac", "<f4"), ("location/center_y_frac", "<f4")]
np.save(open("a.cs", "wb"), np.array([(2**63 + 1, pose, [1, -2], 1.5), (2**63 + 2, [0, 0, 0], [0, 0], 1.5)], own))
np.save(open("a_passthrough.cs", "wb"), np.array([(2**63 + 2, [100, 200], 0, 0), (2**63 + 1, [100, 200], 0.5, 0.25)], rest))
print(0)`;
  python(script, 0, space.folder);
  const [[item, ...others], [flipped]] = [await readItems(space.folder), await readItems(space.folder, true)];
  expect([others.length, item.originA, item.at, flipped.at]).toEqual([1, [1.5, -3], [100, 25], [100, 75]]);
  expect(angleBetweenDeg(item.rotation, fromEuler(30, 50, 70))).toBeLessThan(0.01);
});
