import axe from 'axe-core';
import { chromium } from 'playwright-core';
import { afterAll, expect, onTestFinished } from 'vitest';
import which from 'which';

// The sandbox cannot start as root, which CI is.
const browser = await chromium.launch({
  executablePath: which.sync('chromium'),
  args: ['--disable-gpu', '--no-sandbox'],
});
afterAll(() => browser.close());

/** A window, whose tabs must raise no error and ask for nothing but `url`'s origin. */
export async function openWindow(url) {
  const context = await browser.newContext({ offline: url.startsWith('file:') });
  context.setDefaultTimeout(20_000);
  const faults = [];
  context.on('weberror', (error) => faults.push(error.error().message));
  context.on(
    'request',
    (request) => new URL(request.url()).origin === new URL(url).origin || faults.push(request.url()),
  );
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  const openTab = async () => {
    const tab = await context.newPage();
    await tab.goto(url);
    return tab;
  };
  return { page: await openTab(), openTab };
}

export async function expectAccessible(page) {
  await page.evaluate(axe.source);
  for (const colorScheme of ['light', 'dark']) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate('axe.run({ runOnly: ["wcag2a", "wcag2aa", "wcag21aa"] })');
    expect(violations.map(({ id, nodes }) => `${colorScheme} ${id}: ${nodes[0].html}`)).toEqual([]);
  }
}
