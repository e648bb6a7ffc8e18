import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { expectAccessible, openWindow } from '../support/browser.js';
import { nightlyProject, sh } from '../support/nightly.js';
import { MARKUP, PICTURE, startUi } from '../support/pages.js';
import { catalogue, shell } from '../support/workspace.js';

const scoring = (id, value, more = {}) => ({
  id,
  workflow: shell(`echo "recall ${value}" > metrics.tsv`),
  gates: { recall: { min: 0.9, because: 'nine in ten' } },
  ...more,
});
const openFile = (path) => openWindow(pathToFileURL(path).href);
const names = (page) => page.locator('.listing > tbody > tr > th button').allTextContents();
const section = (page, title) =>
  page.locator('section', { has: page.getByRole('heading', { name: title, exact: true }) });

test('a report shows every kind of result offline, to the keyboard and in both schemes', async () => {
  const project = catalogue(
    [
      scoring('good', 0.95, { labels: ['fast'] }),
      scoring('bad', 0.75, { description: MARKUP }),
      { id: 'broken', workflow: { use: 'command', run: ['sh', '-c', 'echo "$0"; exit 1', MARKUP] } },
      scoring('grid', '0.9{x}{y}', { matrix: { x: [1, 2], y: [3, 4, 5] } }),
      scoring('sweep', 1, { matrix: { size: [1, 2, 4] }, profile: { size: '{size}' } }),
      { id: 'drawn', workflow: shell('cp "{here}/../look.png" .', { figures: ['look.png'] }) },
      {
        id: 'timed',
        workflow: shell('true'),
        reference: shell('sleep 0.05'),
        bench: { against: 'reference', limit: 1 },
      },
    ],
    { 'look.png': PICTURE },
  );
  await project.run();
  const { page } = await openFile(project.path('run/report.html'));
  expect(await page.locator('h1').innerText()).toMatch(/^ERROR .* 1 failed, 1 error/);
  const wrong = await section(page, 'What went wrong').innerText();
  for (const part of ['0.75', '≥ 0.9', '0.15 short', 'nine in ten', MARKUP]) expect(wrong).toContain(part);
  expect(await page.locator('#bold').count()).toBe(0);
  const [value, floor] = await Promise.all(
    ['.point', '.floor'].map((part) => page.locator(`article ${part}`).boundingBox()),
  );
  expect(value.x).toBeLessThan(floor.x);
  expect(
    (await page.locator('.matrix').first().locator('tbody tr').allInnerTexts()).map((row) => row.match(/0\.9\d+/g)),
  ).toEqual([
    ['0.913', '0.914', '0.915'],
    ['0.923', '0.924', '0.925'],
  ]);
  expect(await section(page, 'Benchmarks').innerText()).toMatch(/ratio [\d.]+ \([\d.]+ to [\d.]+\)/);
  expect(await section(page, 'Scaling').getByRole('img').count()).toBeGreaterThan(0);

  expect((await names(page)).slice(0, 2)).toEqual(['broken', 'bad']);
  await page.getByRole('button', { name: 'Name' }).press('Enter');
  await expect.poll(async () => (await names(page))[0]).toBe('bad');
  await page.keyboard.press('Space');
  await expect.poll(async () => (await names(page))[0]).toBe('timed');
  await page.getByRole('searchbox').fill('FAST');
  await expect.poll(() => names(page)).toEqual(['good']);
  await page.getByRole('searchbox').fill('drawn');
  await expect.poll(() => names(page)).toEqual(['drawn']);
  await page.getByRole('button', { name: 'Time' }).press('Tab');
  await page.keyboard.press('Enter');
  await expect.poll(() => page.getByAltText('look').evaluate((image) => image.naturalWidth)).toBe(3);
  await page.getByText('Timeline').press('Enter');
  await page.locator('.timeline').waitFor();
  await expectAccessible(page);
});

test('an archive shows trends with floors and change points, and leads to each night', async () => {
  const home = nightlyProject(
    { level: '0.002' },
    {
      tiers: [{ name: 'fast', run: sh('echo "residual $(cat level) 0.01 T max" > {out}/metrics.tsv') }],
    },
  );
  let stepCommit;
  for (let night = 0; night < 14; night++) {
    const commit = home.change({ level: `${night < 7 ? 0.002 : 0.006}0${night % 3}` }, `${MARKUP} ${night}`);
    if (night === 7) stepCommit = commit;
    await home.night();
  }
  const { page } = await openFile(home.home.path('archive/index.html'));
  const trend = await page.locator('.trend', { hasText: 'residual' }).textContent();
  for (const part of ['max 0.01', stepCommit.slice(0, 7)]) expect(trend).toContain(part);
  await expectAccessible(page);
  await page.locator('.nights a').first().click();
  await page.getByText(`${MARKUP} 13`).waitFor();
  await expectAccessible(page);

  const { page: live } = await openWindow((await startUi(home.home)).url);
  await live.getByRole('link', { name: 'History' }).click();
  await live.locator('.nights a').last().click();
  await live.getByRole('heading', { name: 'Tiers' }).waitFor();
});

test('tabs share one launcher and keep their own selections, through a reload and a cancel', async () => {
  const project = catalogue([scoring('quick', 0.95), { id: 'slow', workflow: shell('sleep 60') }]);
  const { page, openTab } = await openWindow((await startUi(project)).url);
  const other = await openTab();
  await page.getByLabel('slow').check();
  await other.getByLabel('quick').check();
  await page.getByRole('button', { name: 'Run 1 experiment' }).click();
  await page.reload();
  for (const tab of [page, other]) await tab.getByText(/slow workflow/).waitFor();
  const ticks = (tab) => Promise.all(['quick', 'slow'].map((id) => tab.getByLabel(id).isChecked()));
  expect([await ticks(page), await ticks(other)]).toEqual([
    [false, true],
    [true, false],
  ]);
  expect(await other.getByRole('button', { name: 'Run 1 experiment' }).isDisabled()).toBe(true);
  await expectAccessible(page);
  await other.getByRole('button', { name: 'Cancel' }).click();
  await page.getByRole('link', { name: 'Open the report' }).click();
  await page.getByRole('heading', { name: /interrupted/i }).waitFor();
});

test('runs are browsed and compared, and a bad catalogue is shown with its place', async () => {
  const project = catalogue([]);
  for (const recall of [0.95, 0.75]) {
    const workflow = { use: 'command', run: ['sh', '-c', `echo "$0"; echo "recall ${recall}" > metrics.tsv`, MARKUP] };
    project.write('experiments/a.yaml', JSON.stringify({ experiments: [scoring('a', recall, { workflow })] }));
    await project.cli(['run']);
  }
  project.write('experiments/a.yaml', 'experiments:\n  - id: a\n    workflow: { use: comand }\n');
  const { page } = await openWindow((await startUi(project)).url);
  expect(await page.getByRole('alert').innerText()).toMatch(/experiments\/a\.yaml:3:\d+ .*"command"/);
  await expectAccessible(page);

  await page.getByRole('link', { name: 'Runs' }).click();
  for (const place of [0, 1]) await page.getByLabel('Compare').nth(place).check();
  await expectAccessible(page);
  await page.getByRole('link', { name: 'Compare the two' }).click();
  expect(await section(page, 'Gated metrics').innerText()).toMatch(/recall\s+0\.95\s+0\.75\s+.*−0\.2 worse/s);
  await expectAccessible(page);

  await page.goBack();
  await page.locator('tbody a').first().click();
  for (const name of ['Browse its files', 'a/', 'workflow/', 'log.txt'])
    await page.getByRole('link', { name, exact: true }).click();
  await page.reload();
  expect(await page.locator('pre').innerText()).toContain(MARKUP);
  await expectAccessible(page);
});
