// Prints how long Chromium takes from asking for a report until it has drawn the list, and then to filter it.
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import which from 'which';

const browser = await chromium.launch({
  executablePath: which.sync('chromium'),
  args: ['--disable-gpu', '--no-sandbox'],
});
const page = await browser.newPage();

async function time(name, act, selector) {
  const startMs = performance.now();
  await act();
  await page.waitForSelector(selector);
  await page.evaluate('new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))');
  console.log(name, (performance.now() - startMs) / 1000);
}

await time('open_s', () => page.goto(pathToFileURL(process.argv[2]).href), '.listing tbody tr');
await time('filter_s', () => page.fill('input[type=search]', 'failed'), '[role=status]:not(:empty)');
await browser.close();
