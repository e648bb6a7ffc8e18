import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { filterSkyModel } from '../../src/radio.js';
import { python } from '../support/peers.js';
import { imageLike, readPixels, readRows, series, simulate } from '../support/radio.js';
import { patchesByName, readComponents } from '../support/sky-models.js';
import { ROOT, workspace } from '../support/workspace.js';

const installed = workspace();
beforeAll(() => {
  cpSync(join(ROOT, 'python'), installed.path('source'), { recursive: true });
  execFileSync('python3', [
    '-m',
    'pip',
    'install',
    '--quiet',
    '--no-deps',
    '--target',
    installed.path('site'),
    installed.path('source'),
  ]);
});

/** Runs a script in which `bdsf` is the stand-in, in its children too. */
function withStandIn(script, given, { folder }) {
  const env = { PYTHONPATH: installed.path('site'), TRUTHGATE_COMMAND: join(ROOT, 'dist/cli.js') };
  return python(`import bdsf\nassert "truthgate" in bdsf.__version__\n${script}`, given, folder, env);
}

const STEP = `
from lsmtool.filter_skymodel import filter_skymodel
def step(image, root, **more):
    return filter_skymodel(image, image, "true.txt", "apparent.txt", f"{root}.apparent", f"{root}.true", **{"beam_ms": None, **more},
        vertices_file="vertices.npy", thresh_isl=3, thresh_pix=5, keep_mask=True, output_catalog=f"{root}.fits",
        output_flat_noise_rms=f"{root}.flat.fits", output_true_rms=f"{root}.rms.fits")
`;

async function sector(sky = {}) {
  const { space, image, truth } = await simulate({ size: [500, 400], sources: 80, ...sky });
  execFileSync('python3', [join(ROOT, 'bench/write_sector.py'), image, truth], { cwd: space.folder });
  return { space, image };
}

test('LSMTool runs unchanged on the module, in a Dask worker too, and keeps what radio/filter keeps', async () => {
  const { space, image } = await sector();
  const counts = withStandIn(
    `${STEP}
import lsmtool
from astropy.io import fits
from astropy.wcs import WCS
from distributed import Client, LocalCluster
np.save("vertices.npy", np.asfortranarray(WCS(fits.getheader(given)).wcs_pix2world([[20.3, 60.7], [430.1, 10.4], [480.6, 330.2], [250.2, 250.9], [60.5, 390.5]], 0)))
with LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None) as cluster, Client(cluster) as client:
    in_worker = client.submit(step, given, "dask", beam_ms="unused.ms").result()
print(json.dumps([in_worker, step(given, "plain")]))`,
    image,
    space,
  );
  const files = {
    true_model: space.path('true.txt'),
    apparent_model: space.path('apparent.txt'),
    vertices: space.path('vertices.npy'),
  };
  const { outputs, metrics } = await filterSkyModel(image, { out: space.path('ours'), ...files });
  expect(counts).toEqual([metrics.sources, metrics.sources]);
  expect([metrics.kept_components > 100, metrics.kept_components < 180]).toEqual([true, true]);
  // LSMTool draws the polygon from corners that it has truncated, and so loses some pixels just inside it.
  const onTheRim = python(
    `
import lsmtool, shapely
from astropy.io import fits
from astropy.wcs import WCS
wcs, model = WCS(fits.getheader(given)), lsmtool.load("true.txt")
polygon = shapely.Polygon(wcs.wcs_world2pix(np.load("vertices.npy"), 0))
pixels = shapely.points(*np.floor(wcs.wcs_world2pix(model.getColValues("Ra"), model.getColValues("Dec"), 0)))
print(json.dumps(model.getColValues("Name")[polygon.covers(pixels) & (polygon.exterior.distance(pixels) < 1.5)].tolist()))`,
    image,
    space.folder,
  );
  for (const root of ['plain', 'dask']) {
    for (const kind of ['true', 'apparent']) {
      const [ours, theirs] = [outputs[`${kind}-model`], space.path(`${root}.${kind}`)].map(patchesByName);
      expect(ours).toMatchObject(theirs);
      expect(Object.keys(ours).filter((name) => !theirs[name] && !onTheRim.includes(name))).toEqual([]);
    }
    expect(readRows(space.path(`${root}.fits`))).toEqual(readRows(outputs.sources));
    expect(readPixels(space.path(`${root}.flat.fits`)).values.every((rms) => rms > 0)).toBe(true);
  }
  const reread = python(
    'import lsmtool\nmodel = lsmtool.load(given)\nprint(json.dumps([len(model), len(model.getPatchNames()), sum(model.getColValues("I"))]))',
    outputs['true-model'],
  );
  const flux = readComponents(outputs['true-model']).reduce((sum, { i }) => sum + Number(i), 0);
  expect(reread).toEqual([metrics.kept_components, metrics.patches, expect.closeTo(flux, 9)]);
});

test("an empty image gives LSMTool's dummy source, and a blank one the error that Rapthor looks for", async () => {
  const { space, image } = await sector({ size: 200 });
  const [empty, blank] = await Promise.all(
    [{}, { blanks: [{ x: [0, 199], y: [0, 199] }] }].map(
      async (more) => (await simulate({ size: 200, sources: 0, ...more })).image,
    ),
  );
  const [count, error] = withStandIn(
    `${STEP}
try:
    step(given[1], "blank")
except RuntimeError as error:
    print(json.dumps([step(given[0], "empty"), str(error)]))`,
    [empty, blank, image],
    space,
  );
  expect([count, error]).toEqual([0, expect.stringContaining('All pixels in the image are blanked')]);
  expect(readComponents(space.path('empty.true'))).toMatchObject([
    { raDeg: expect.closeTo(180, 6), decDeg: expect.closeTo(45, 6) },
  ]);
  expect(readRows(space.path('empty.fits'))).toEqual([]);
});

test("Rapthor's call on a cube gives each channel's flux under the beam that it names", async () => {
  const planes = await Promise.all(
    series(3, (channel) =>
      simulate({
        size: 200,
        beam_px: 6 - channel,
        seed: channel,
        placed: [{ x: 90, y: 110, snr: 300 - 50 * channel }],
      }),
    ),
  );
  const space = workspace({
    'cube.fits': imageLike(
      planes[0].image,
      planes.flatMap(({ image }) => [...readPixels(image).values]),
      { CTYPE3: 'FREQ' },
    ),
  });
  withStandIn(
    `
image = bdsf.process_image("cube.fits", mean_map="zero", rms_box=(150, 50), thresh_pix=5.0, thresh_isl=3.0, thresh="hard", adaptive_rms_box=True,
    adaptive_thresh=75.0, rms_box_bright=(35, 7), atrous_do=False, rms_map=True, quiet=True, spectralindex_do=True,
    beam_spectrum=[(px / 2400, px / 2400, 0) for px in (6, 5, 4)], frequency_sp=[1.2e8, 1.4e8, 1.6e8], ncores=8, outdir=".")
print(json.dumps(image.write_catalog(outfile="out.fits", format="fits", catalog_type="srl", incl_chan=True, clobber=True)))`,
    null,
    space,
  );
  const [row] = readRows(space.path('out.fits'));
  expect([1, 2, 3].map((channel) => [row[`Freq_ch${channel}`], row[`Total_flux_ch${channel}`]])).toEqual(
    series(3, (channel) => [1.2e8 + 2e7 * channel, expect.closeTo(0.03 - 0.005 * channel, 3)]),
  );
  expect(readdirSync(space.folder)).toEqual(['cube.fits', 'out.fits']);
});

test('an option that cannot be honoured raises', async () => {
  const { space, image } = await simulate({ size: 100 });
  const errors = withStandIn(
    `
image = bdsf.process_image(given)
def error_of(call, *arguments, **options):
    try:
        call(*arguments, **options)
    except (NotImplementedError, FileExistsError, RuntimeError) as error:
        return str(error)
print(json.dumps([
    *[error_of(bdsf.process_image, given, **options) for options in [{"shapelet_do": True}, {"thresh": "fdr"}, {"rms_box": (60, 20)}, {"mean_map": "const"}]],
    error_of(image.write_catalog, outfile="a", format="kvis"),
    error_of(image.write_catalog, outfile="a", format="fits", srcroot="x"),
    error_of(image.export_image, outfile="a", img_type="psf_major"),
    error_of(image.export_image, outfile=given, img_type="rms"),
    error_of(bdsf.process_image, "absent.fits"),
]))`,
    image,
    space,
  );
  const causes = [
    'shapelet_do',
    "thresh='fdr'",
    'rms_box=(60, 20)',
    'mean_map',
    'kvis',
    'srcroot',
    'psf_major',
    'clobber',
    'absent.fits',
  ];
  expect(errors).toEqual(causes.map((cause) => expect.stringContaining(cause)));
});
