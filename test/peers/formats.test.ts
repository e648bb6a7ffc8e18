// Files that other programs write for us, and that we write for them.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { inlineExecutor } from '../../src/execute/inline.js';
import { toRaster } from '../../src/kits/radio/formats/fits-image.js';
import { rasterBox, readWindow } from '../../src/kits/radio/formats/raster.js';
import { withUnpacking } from '../../src/kits/radio/formats/unpack.js';
import { radioKit } from '../../src/kits/radio/kit.js';
import { withScratch } from '../../src/numerics/memory.js';
import { findSources } from '../../src/radio.js';
import { python } from '../support/peers.js';
import { nearest, readDiagnostics, readPixels, readRows, simulate, simulateAndFind } from '../support/radio.js';
import { workspace } from '../support/workspace.js';

const WIDTH = 124;

function unpackPlane(space, name, place) {
  return withUnpacking({ folder: space.folder, executor: inlineExecutor([radioKit]) }, async (findPlainImage) => {
    const raster = toRaster(await findPlainImage(space.path(name)), [1, 2], { 3: place });
    return withScratch(() => Float32Array.from(readWindow(raster, rasterBox(raster)).data));
  });
}

const packed = workspace();

test('numpy makes cubes of every type to compress', () => {
  const script = `
from astropy.io import fits
noise = np.random.default_rng(1).normal(size=(2, 97, ${WIDTH}))
noise[:, 40, 60] = 3e4
floats = noise * 1e-3
floats[:, 10:14, :] = 0
floats[:, 20, 5:9] = 0
floats[:, 30:33, 50:70] = np.nan
floats[:, 70, :] = np.nan
for kind in ["f4", "f8"]:
    fits.writeto(kind + ".fits", floats.astype(kind))
for kind, scale in [("u1", 9), ("i2", 1), ("u2", 300), ("i4", 5e4)]:
    values = noise * scale
    values[:, 10:14, :] = 0
    image = fits.PrimaryHDU(values.astype("i8").astype(kind))
    if kind == "i2":
        image.header.update(BSCALE=0.25, BZERO=7, BLANK=-1)
    image.writeto(kind + ".fits")
print(noise.size)`;
  expect(python(script, null, packed.folder)).toBe(2 * 97 * WIDTH);
});

test.each([
  ['f4', []],
  ['f4', ['-qz', '16']],
  ['f4', ['-q0', '4']],
  ['f4', ['-w']],
  ['f4', ['-g']],
  ['f4', ['-g2', '-q', '0']],
  ['f8', []],
  ['f8', ['-g2', '-q', '0']],
  ['u1', []],
  ['i2', []],
  ['i2', ['-g2']],
  ['i2', ['-d']],
  ['u2', []],
  ['i4', []],
  ['i4', ['-g1']],
])('%s packed by fpack %j reads as funpack has it', async (kind, flags) => {
  const name = `${kind}${flags.join('')}`;
  execFileSync('fpack', [...flags, '-O', `${name}.fz`, `${kind}.fits`], { cwd: packed.folder });
  execFileSync('funpack', ['-O', `${name}.out`, `${name}.fz`], { cwd: packed.folder });
  for (const place of [0, 1]) {
    const [original, funpacked] = [`${kind}.fits`, `${name}.out`].map(
      (file) => readPixels(packed.path(file), place).values,
    );
    // funpack leaves dithering noise in a padding of zeros, where we give the zeros back.
    const isPadding = (index) =>
      original
        .subarray(index - (index % WIDTH))
        .subarray(0, WIDTH)
        .every((value) => value === 0);
    expect(await unpackPlane(packed, `${name}.fz`, place)).toEqual(
      funpacked.map((value, index) => (isPadding(index) ? 0 : value)),
    );
  }
});

test('a compression that we lack, or a damaged tile, is refused', async () => {
  execFileSync('fpack', ['-h', '-O', 'h.fz', 'i2.fits'], { cwd: packed.folder });
  await expect(unpackPlane(packed, 'h.fz', 0)).rejects.toThrow('HCOMPRESS_1; unpack it with funpack');
  const bytes = readFileSync(packed.path('f4.fz'));
  packed.write('damaged.fz', bytes.fill(0, bytes.length - 9000, bytes.length - 6000));
  await expect(unpackPlane(packed, 'damaged.fz', 0)).rejects.toThrow(/damaged.fz: tile \d+ is damaged/);
});

test('in any order of four axes, packed or not, a cube gives the same sources and spectra', async () => {
  const { space, image } = await simulate({ size: [150, 110], sources: 6, snr: 80, beam_px: 4.5 });
  const script = `
import itertools
from astropy.io import fits
plane, old = fits.getdata(given, header=True)
axes = [{key: old[key + axis] for key in ["CTYPE", "CRVAL", "CRPIX", "CDELT"]} for axis in "12"]
axes += [dict(CTYPE="FREQ", CRVAL=1e8, CRPIX=1, CDELT=1e8), dict(CTYPE="STOKES", CRVAL=2, CRPIX=1, CDELT=-1)]
cube = np.einsum("yx,f,s->xyfs", plane, [1, 0.5], [-3, 1]).astype("f4")
columns = dict(BMAJ=[9, 9, 6.75, 6.75], BMIN=[9, 9, 6.75, 6.75], BPA=[0] * 4, CHAN=[0, 1, 0, 1], POL=[0, 0, 1, 1])
beams = fits.BinTableHDU.from_columns([fits.Column(name, "E", array=array) for name, array in columns.items()], name="BEAMS")
names = []
for order in itertools.permutations(range(4)):
    header = fits.Header({key + str(place + 1): value for place, axis in enumerate(order) for key, value in axes[axis].items()})
    header.update(CASAMBM=True, BUNIT="JY/BEAM")
    data = cube.transpose(order).T
    names.append("".join(map(str, order)) + ".fits")
    fits.HDUList([fits.PrimaryHDU(data, header), beams]).writeto(names[-1])
    if order == (0, 1, 3, 2):
        names.append("packed.fits.gz")
        fits.HDUList([fits.PrimaryHDU(), fits.CompImageHDU(data, header, quantize_level=64, tile_shape=(2, 2, 30, 64)), beams]).writeto(names[-1])
print(json.dumps(names))`;
  const names = python(script, image, space.folder);
  const expected = readRows((await findSources(image, { out: space.path('plain') })).outputs.sources);
  expect([names.length, expected.length]).toEqual([25, 6]);
  for (const name of names) {
    const { outputs } = await findSources(space.path(name), { out: space.path(`found-${name}`) });
    const rows = readRows(outputs.sources);
    expect(rows, name).toHaveLength(6);
    expect(readDiagnostics(outputs).image.beam.majorDeg).toBeCloseTo(6.75 / 3600, 9);
    for (const { RA, DEC, Total_flux } of expected) {
      const row = rows.find((other) => Math.hypot(other.RA - RA, other.DEC - DEC) < 1e-5);
      expect([row.Total_flux_ch1 / Total_flux, row.Spec_Indx], name).toEqual([
        expect.closeTo(1, 1.5),
        expect.closeTo(-1, 2),
      ]);
    }
  }
});

test.each([12, 0])('with %i sources, astropy, regions and LSMTool read the exports as the tables', async (sources) => {
  const sky = { size: 400, sources, snr: 100, resolved_fraction: 0.5, centre_deg: [0.01, -0.01], beam_angle_deg: 20 };
  const { outputs, gaussians } = await simulateAndFind(sky, {
    export: ['csv', 'votable', 'ds9', 'sky-model', 'model'],
  });
  const script = `
import lsmtool, regions
from astropy.io import fits, votable
from astropy.table import Table
from astropy.wcs import WCS
same = []
for role in ["sources", "gaussians"]:
    table, vo = Table.read(given[role]), votable.parse_single_table(given[role + "-votable"], verify="exception").to_table()
    same.append(all(vo[name].unit == table[name].unit for name in table.colnames))
    for other in [vo, Table.read(given[role + "-csv"])]:
        same.append(other.colnames == table.colnames and all(list(other[name]) == list(table[name]) for name in table.colnames))
model, header = fits.getdata(given["model"], header=True)
ellipses = []
for region in regions.Regions.read(given["regions"], format="ds9"):
    drawn = region.to_pixel(WCS(header))
    inside = drawn.to_mask("subpixels").to_image(model.shape)
    ellipses.append(dict(Xposn=drawn.center.x, Yposn=drawn.center.y, flux=float((inside * model).sum())))
rows = []
if ellipses:
    sky = lsmtool.load(given["sky-model"])
    names = dict(RA="Ra", DEC="Dec", Total_flux="I", DC_Maj="MajorAxis", DC_PA="Orientation", frequency="ReferenceFrequency")
    order = np.argsort([int(name.split("_")[1]) for name in sky.getColValues("Name")])
    rows = {ours: [float(value) for value in sky.getColValues(theirs)[order]] for ours, theirs in names.items()}
    rows["patches"] = len(sky.getPatchPositions())
print(json.dumps(dict(same=same, ellipses=ellipses, rows=rows)))`;
  const { same, ellipses, rows } = python(script, outputs);
  expect(same).toEqual(Array(6).fill(true));
  expect(ellipses).toHaveLength(sources);
  for (const [index, row] of gaussians.entries()) {
    // Half of a Gaussian lies within its half maximum, but less within an ellipse that is turned wrongly.
    expect(nearest(ellipses, row).flux / 22.662 / row.Total_flux).toBeCloseTo(0.5, 1.4);
    expect([(rows.RA[index] + 360) % 360, rows.DEC[index], rows.Total_flux[index], rows.DC_Maj[index] / 3600]).toEqual(
      [row.RA, row.DEC, row.Total_flux, row.DC_Maj].map((value) => expect.closeTo(value, 7)),
    );
    expect([rows.frequency[index], rows.patches]).toEqual([144e6, sources]);
  }
});
