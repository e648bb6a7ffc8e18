import { cpSync, existsSync, rmSync, symlinkSync } from 'node:fs';
import { decode } from 'fast-png';
import { expect, test } from 'vitest';
import { embeddedView, MARKUP, PICTURE } from '../support/pages.js';
import { catalogue, shell, workspace } from '../support/workspace.js';

const chart = { x: { label: 'step' }, y: { label: 'loss' }, series: [{ x: [1, 2, 3], y: [4, null, 1] }] };
const drawing = (figures) =>
  catalogue([{ id: 'a', workflow: shell('cp "{here}"/../plots/* .', { figures }) }], {
    'plots/loss.json': JSON.stringify({ title: 'Loss', chart }),
    'plots/uneven.json': JSON.stringify({ title: 'Loss', chart: { ...chart, series: [{ x: [1], y: [] }] } }),
    'plots/first_look.png': PICTURE,
    'plots/notes.txt': '',
  });
const figuresIn = (html) => embeddedView(html).experiments[0].figures;
const bytesOf = (dataUrl) => Buffer.from(dataUrl.split(',')[1], 'base64');

test('a command contributes images and charts, which a moved run still shows', async () => {
  const project = drawing(['*.png', 'loss.json']);
  expect((await project.run()).stdout).toContain('report.html');
  const figures = figuresIn(project.read('run/report.html'));
  const titled = Object.fromEntries(figures.map((figure) => [figure.title, figure]));
  expect(bytesOf(titled['first look'].image)).toEqual(Buffer.from(PICTURE));
  expect(titled.Loss.chart).toMatchObject(chart);

  const elsewhere = workspace();
  cpSync(project.path('run'), elsewhere.path('moved'), { recursive: true });
  rmSync(project.folder, { recursive: true });
  expect((await elsewhere.cli(['report', 'moved', '--out', 'again.html'])).code).toBe(0);
  expect(figuresIn(elsewhere.read('again.html'))).toEqual(figures);
});

test.each([
  ['absent.png', 'did not write its figure "absent.png"'],
  ['notes.txt', 'PNG, JPEG or SVG'],
  ['uneven.json', 'equally long'],
])('the figure %s is refused', async (figure, message) => {
  expect((await drawing([figure]).run()).results.a.error.message).toContain(message);
});

test('an image that links outside the run stays out of the report', async () => {
  const project = drawing(['*.png']);
  await project.run();
  rmSync(project.path('run/a/workflow/figures/1.png'));
  symlinkSync(project.write('private.png', 'secret'), project.path('run/a/workflow/figures/1.png'));
  await project.cli(['report', 'run']);
  expect(figuresIn(project.read('run/report.html'))).toEqual([]);
});

test("radio's figures agree with its metrics", async () => {
  const project = catalogue([
    {
      id: 'a',
      dataset: { use: 'radio/sky', size: 256, sources: 40 },
      workflow: { use: 'radio/find', detection_sigma: 15 },
      scorers: ['radio/truth'],
    },
  ]);
  const { metrics } = (await project.run()).results.a;
  const [sky, completeness, flux] = figuresIn(project.read('run/report.html'));
  expect(metrics.matched_sources).toBeLessThan(40);
  expect(sky.chart.series.map(({ x }) => x.length)).toEqual([metrics.matched_sources, 40 - metrics.matched_sources, 0]);
  const { data, width, channels } = decode(bytesOf(sky.image));
  const [found] = sky.chart.series;
  // A picture's first row is its top.
  const levels = found.x.map(
    (x, index) => data[channels * ((255 - Math.round(found.y[index])) * width + Math.round(x))],
  );
  expect(Math.min(...levels)).toBeGreaterThan(data.toSorted()[Math.floor(0.95 * data.length)]);
  const shares = completeness.chart.series[0].y;
  expect([shares[0], shares.at(-1)]).toEqual([0, 1]);
  expect(flux.chart.series[0].y).toHaveLength(metrics.matched_sources);
});

test('markup in a log or a reason is text in every record', async () => {
  const project = catalogue([
    { id: 'a', workflow: { use: 'command', run: ['sh', '-c', 'echo "$0"; exit 1', MARKUP] } },
    { id: 'b', workflow: shell('echo "m 0" > metrics.tsv'), gates: { m: { min: 1, because: MARKUP } } },
  ]);
  await project.run();
  for (const name of ['report.html', 'junit.xml']) expect(project.read(`run/${name}`)).not.toContain('<b id');
  expect(project.read('run/summary.md').replace(/^ {4}.*/gm, '')).not.toMatch(/(?<!\\)<b id/);
  const [a, b] = embeddedView(project.read('run/report.html')).experiments;
  expect([a.error.logTail.trim(), b.gates[0].because]).toEqual([MARKUP, MARKUP]);
});

test('report says what is wrong with its arguments, and overwrites no record', async () => {
  const project = catalogue([{ id: 'alpha', workflow: shell('true') }]);
  expect((await project.cli(['report'])).stderr).toContain('there is no run');
  await project.run();
  expect((await project.cli(['report', 'run', '--figures', 'alpah'])).stderr).toContain('"alpha"');
  expect((await project.cli(['report', 'run', '--out', 'run/summary.json'])).code).toBe(2);
  expect((await project.cli(['report', 'experiments'])).code).toBe(2);
  expect(existsSync(project.path('experiments/report.html'))).toBe(false);
});

test('chart data keeps the digits and the peaks that show', async () => {
  const y = Array.from({ length: 9001 }, (_, index) => (index === 4001 ? 100 : 1 / 3));
  const series = [{ x: y.map((_, index) => 2460000 + index / 1e4), y }];
  const project = drawing(['long.json']);
  project.write('plots/long.json', JSON.stringify({ title: 'Long', chart: { ...chart, series } }));
  await project.run();
  const [kept] = figuresIn(project.read('run/report.html'))[0].chart.series;
  expect(kept.x.length).toBeLessThanOrEqual(4000);
  expect(kept.x[kept.y.indexOf(100)]).toBe(2460000.4001);
});

test('of several seeds, the one that fails is drawn', async () => {
  const script = 'cp "{here}/../look.png" seed{seed}.png; echo "m $(({seed} != 2))" > metrics.tsv';
  const gates = { m: { min: 1, because: 'x' } };
  const project = catalogue([{ id: 'a', seeds: 3, workflow: shell(script, { figures: '*.png' }), gates }], {
    'look.png': PICTURE,
  });
  await project.run();
  expect(figuresIn(project.read('run/report.html')).map(({ title }) => title)).toEqual(['seed2 (seed-2/workflow)']);
});
