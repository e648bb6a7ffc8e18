import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createImage, findImage } from '../../src/kits/radio/formats/fits-image.js';
import { readWcs, wcsCards } from '../../src/kits/radio/formats/fits-wcs.js';
import { openRadioImage } from '../../src/kits/radio/formats/radio-image.js';
import { readSourceList } from '../../src/kits/radio/formats/source-list.js';
import { toVector } from '../../src/kits/radio/model/sphere.js';
import { Wcs } from '../../src/kits/radio/model/wcs.js';
import { findSources } from '../../src/radio.js';
import { python } from '../support/peers.js';
import { readPixels, simulateAndFind } from '../support/radio.js';
import { dataFile, testWithData, workspace } from '../support/workspace.js';

const PIXELS = [
  [0, 0],
  [9, 3],
  [-40.5, 77.25],
  [150, -20],
];

const SKY_POSITIONS = `
from astropy.io import fits
from astropy.wcs import WCS
from astropy.coordinates import SkyCoord
def celestial(header):
    # astropy refuses old spellings of "deg" once it has to drop axes.
    for key in ("CUNIT1", "CUNIT2"):
        if header.get(key, "").startswith("DEG"):
            header[key] = "deg"
    return WCS(header, naxis=2)
def positions(path):
    wcs = celestial(fits.getheader(path))
    world = wcs.wcs_pix2world(given["pixels"], 0)
    lon, lat = world[:, wcs.wcs.lng], world[:, wcs.wcs.lat]
    if wcs.wcs.lngtyp == "GLON":
        sky = SkyCoord(lon, lat, unit="deg", frame="galactic").icrs
        lon, lat = sky.ra.deg, sky.dec.deg
    return np.c_[lon, lat].tolist()
print(json.dumps([positions(path) for path in given["paths"]]))`;

/** Our reading of each file, and astropy's reading of the header that we would write for it, against astropy's own. */
function expectSameSky(paths) {
  const space = workspace();
  const systems = paths.map((path) => readWcs(findImage(path).header));
  const copies = systems.map(
    (system, index) => createImage(space.path(`${index}.fits`), 2, 2, 8, wcsCards(system)).path,
  );
  const [theirs, rewritten] = [paths, copies].map((files) => python(SKY_POSITIONS, { paths: files, pixels: PIXELS }));
  const arcsecBetween = (...pair) => {
    const [a, b] = pair.map(([ra, dec]) => toVector((ra * Math.PI) / 180, (dec * Math.PI) / 180));
    return Math.hypot(...a.map((value, axis) => value - b[axis])) * 206_265;
  };
  for (const [index, system] of systems.entries()) {
    const wcs = new Wcs(system);
    for (const [point, pixel] of PIXELS.entries()) {
      const [ours, expected] = [wcs.toSky(...pixel), theirs[index][point]];
      expect(Number.isNaN(ours[0]), paths[index]).toBe(expected[0] === null);
      if (expected[0] === null) continue;
      // astropy reaches Galactic coordinates through FK5, which differs from ICRS by up to 0.03 arcseconds.
      expect(arcsecBetween(ours, expected), paths[index]).toBeLessThan(system.galactic ? 0.04 : 1e-4);
      expect(arcsecBetween(rewritten[index][point], expected), paths[index]).toBeLessThan(1e-4);
      expect(wcs.toPixel(...ours), paths[index]).toEqual(pixel.map((value) => expect.closeTo(value, 5)));
    }
  }
}

test('every projection and spelling gives the positions that astropy gives', () => {
  const base = { CRPIX1: 5.5, CRPIX2: -3, CRVAL1: 359.9, CRVAL2: 52, CDELT1: -0.1, CDELT2: 0.15 };
  const variants = {
    plain: {},
    south: { CRVAL1: -20, CRVAL2: -61 },
    crota: { CROTA2: 25 },
    pc: { PC1_1: 0.8, PC1_2: -0.5, PC2_1: 0.6, PC2_2: 0.9 },
    'old-pc': { PC001001: 0.8, PC001002: -0.5, PC002001: 0.6, PC002002: 0.9 },
    cd: { CDELT1: undefined, CDELT2: undefined, CD1_1: -0.1, CD1_2: 0.02, CD2_2: 0.1 },
    lonpole: { CRVAL2: 12, LONPOLE: 30 },
    latpole: { CRVAL2: 12, LATPOLE: -90 },
    arcsec: { CUNIT1: 'arcsec', CUNIT2: 'arcsec', CRVAL2: 7200, CDELT1: -20, CDELT2: 20 },
  };
  const headers = {};
  for (const code of ['SIN', 'NCP', 'TAN', 'ARC', 'STG', 'ZEA', 'CAR', 'AIT']) {
    const axes = { CTYPE1: `RA---${code}`, CTYPE2: `DEC--${code}` };
    for (const [name, cards] of Object.entries(variants)) headers[`${code}-${name}`] = { ...axes, ...base, ...cards };
    headers[`${code}-galactic`] = { ...base, CTYPE1: `GLON-${code}`, CTYPE2: `GLAT-${code}` };
    headers[`${code}-swapped`] = {
      ...base,
      CTYPE1: axes.CTYPE2,
      CTYPE2: axes.CTYPE1,
      CRVAL1: 40,
      CRVAL2: 200,
      CROTA1: 10,
    };
  }
  headers.slant = { ...headers['SIN-plain'], PV2_1: 0.2, PV2_2: -0.3 };
  headers.pole = { ...headers['SIN-plain'], CRVAL2: 90 };
  const space = workspace();
  const script = `
from astropy.io import fits
for name, cards in given.items():
    fits.PrimaryHDU(np.zeros((2, 2), "u1"), fits.Header(cards)).writeto(name + ".fits")
print("null")`;
  python(script, headers, space.folder);
  expectSameSky(Object.keys(headers).map((name) => space.path(`${name}.fits`)));
});

function realImages() {
  const folder = dataFile('radio/images');
  const names = readdirSync(folder).filter((name) => name.endsWith('.fits') && !name.includes('no-wcs'));
  expect(names.length).toBeGreaterThan(15);
  return names.map((name) => join(folder, name));
}

testWithData("real images have astropy's positions", () => expectSameSky(realImages()));

test("images and tables that astropy writes read with astropy's values", () => {
  const space = workspace();
  const script = `
from astropy.io import fits
from astropy.table import MaskedColumn, Table
ramp = np.arange(35).reshape(5, 7)
for kind in ["u1", "i2", "u2", "i4", "i8", "f4", "f8"]:
    fits.PrimaryHDU(ramp.astype(kind)).writeto(kind + ".fits")
scaled = fits.PrimaryHDU((ramp - 20).astype("i2"))
scaled.header.update(BSCALE=0.5, BZERO=3, BLANK=-19)
scaled.writeto("scaled.fits")
sky = dict(CTYPE1="RA---SIN", CTYPE2="DEC--SIN", CRVAL1=0, CRVAL2=0, CRPIX1=1, CRPIX2=1, CDELT1=-1e-3, CDELT2=1e-3, BMAJ=4e-3, BMIN=4e-3)
stokes = dict(CTYPE3="FREQ", CTYPE4="STOKES", CRVAL4=4, CDELT4=-1, CRPIX4=1)
cube = fits.ImageHDU(np.arange(4 * 3 * 35, dtype="f4").reshape(4, 3, 5, 7), fits.Header(sky | stokes))
fits.HDUList([fits.PrimaryHDU(), fits.BinTableHDU(Table({"a": [1]})), cube]).writeto("cube.fits")
table = Table({"name": ["a", "bcd"], "flags": [[1, 2], [3, 4]], "ra": np.radians([10.0, 20.0]), "dec": np.array([-5, 6], "f4")})
table["ra"].unit = "rad"
table["Total_flux"] = MaskedColumn(np.array([40, 7], "i2"), mask=[False, True], unit="mJy")
table.write("table.fits")
print("null")`;
  python(script, null, space.folder);
  const ramp = Array.from({ length: 35 }, (_, index) => index);
  for (const kind of ['u1', 'i2', 'u2', 'i4', 'i8', 'f4', 'f8'])
    expect([...readPixels(space.path(`${kind}.fits`)).values], kind).toEqual(ramp);
  expect([...readPixels(space.path('scaled.fits')).values]).toEqual(
    ramp.map((index) => (index === 1 ? Number.NaN : (index - 20) / 2 + 3)),
  );
  const [{ raster }] = openRadioImage(findImage(space.path('cube.fits')), { channel: 1 }).channels;
  expect(raster.dataOffset - findImage(space.path('cube.fits')).dataOffset).toBe((3 * 3 + 1) * 35 * 4);
  expect(readPixels(space.path('cube.fits'), 10).at(2, 1)).toBe(359);
  const list = readSourceList(space.path('table.fits'));
  expect([[...list.raDeg], [...list.decDeg], [...list.totalFluxJy]]).toEqual([
    [expect.closeTo(10, 9), expect.closeTo(20, 9)],
    [-5, 6],
    [0.04, Number.NaN],
  ]);
});

function expectValid(paths) {
  const report = execFileSync('fitsverify', ['-q', ...paths], { encoding: 'utf8' });
  expect(report.match(/^verification OK/gm)).toHaveLength(paths.length);
}

const fitsProducts = ({ sources, gaussians, rms, mask }) => [sources, gaussians, rms, mask];

test.each([9, 0])('with %i sources, what we write passes fitsverify and means the same to astropy', async (sources) => {
  const { image, outputs } = await simulateAndFind({
    size: [301, 211],
    sources,
    snr: 50,
    blanks: [{ x: [0, 1], y: [0, 2] }],
  });
  expectValid([image, image.replace('image.fits', 'truth.fits'), ...fitsProducts(outputs)]);
  const script = `
from astropy.io import fits
from astropy.table import Table
from astropy.wcs import WCS
table, mask = Table.read(given["gaussians"]), fits.open(given["mask"])[0]
x, y = WCS(mask.header).wcs_world2pix(table["RA"], table["DEC"], 0)
print(json.dumps({
    "offset": float(np.hypot(x - table["Xposn"], y - table["Yposn"]).max(initial=0)),
    "masked": int(mask.data[np.rint(y).astype(int), np.rint(x).astype(int)].sum()),
    "blanks": int(np.isnan(fits.getdata(given["rms"])).sum()),
    "unit": str(table["Peak_flux"].unit),
    "codes": "".join(table["S_Code"]),
}))`;
  expect(python(script, outputs)).toEqual({
    offset: expect.closeTo(0, 6),
    masked: sources,
    blanks: 6,
    unit: 'Jy / beam',
    codes: 'S'.repeat(sources),
  });
});

testWithData('the products of every real image pass fitsverify', async () => {
  // Ten pixels a side are too few to search.
  for (const image of realImages().filter((path) => !path.includes('10px'))) {
    expectValid(fitsProducts((await findSources(image, { out: workspace().path('found'), channel: 0 })).outputs));
  }
});
