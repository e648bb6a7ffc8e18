// What is generated from the registry. `npm test -- -u` writes the two files afresh.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { catalogue, ROOT, shell, workspace } from '../support/workspace.js';

const HEADING = `# Components

\`truthgate components\` prints these tables from the components' declarations, with those of your plug-ins.
[Your own programs](generic.md), [Radio](radio.md) and [The source finder](finder.md) say more.

`;

test('the tables of components are current', async () => {
  await expect(HEADING + (await workspace().cli(['components'])).stdout).toMatchFileSnapshot(
    join(ROOT, 'docs/components.md'),
  );
});

test('the published schema is current, takes our catalogues, and refuses mistakes', async () => {
  const { stdout } = await workspace().cli(['schema']);
  await expect(stdout).toMatchFileSnapshot(join(ROOT, 'docs/catalogue.schema.json'));
  const isValid = new Ajv({ strictTypes: false, strictTuples: false }).compile(JSON.parse(stdout));
  const files = globSync('{examples,bench}/**/*.yaml', { cwd: ROOT, absolute: true });
  expect(files.length).toBeGreaterThan(8);
  for (const file of files)
    expect(isValid(parse(readFileSync(file, 'utf8'), { merge: true })) || isValid.errors, file).toBe(true);
  const mistakes = [
    { gate: {} },
    { gates: { x: { min: 1 } } },
    { threads: 'many' },
    { dataset: { use: 'radio/sky', sise: 9 } },
    { workflow: [{ use: 'radio/find', profile: 'wide' }] },
  ];
  for (const mistake of mistakes)
    expect(isValid({ experiments: [{ id: 'a', ...mistake }] }), JSON.stringify(mistake)).toBe(false);
});

test('doctor shows what is found, with versions, and how to get the rest', async () => {
  const space = catalogue(
    [
      {
        id: 'a',
        workflow: { use: 'command', run: ['node', 'x'] },
        scorers: [{ use: 'command', run: ['./mine'], version: ['echo', 'mine 2.5'] }],
      },
      {
        id: 'b',
        requires: { program: 'far-away', install: 'pip install far' },
        workflow: { use: 'command', run: ['far-away'] },
      },
    ],
    { 'experiments/mine': '#!/bin/sh\ntouch "$0.ran"' },
  );
  const { code, stdout } = await space.cli(['doctor']);
  expect(code).toBe(0);
  for (const line of [
    `^found +node +${process.version} at /`,
    '^found +git +git version',
    '^found +a/scorer +mine 2.5$',
    '^absent +far-away +pip install far \\(for b\\)$',
  ])
    expect(stdout).toMatch(new RegExp(line, 'm'));
  expect(() => space.read('experiments/mine.ran')).toThrow();

  const lacking = catalogue([{ id: 'a', workflow: shell('', { run: ['aegean'] }) }]);
  expect(await lacking.cli(['doctor'], { PATH: lacking.folder })).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^missing +aegean +pip install AegeanTools/m),
  });
  expect((await workspace().cli(['doctor'])).code).toBe(0);
});
