import { expect, test } from 'vitest';
import { catalogue, dataFile, shell, testWithData, workspace } from '../support/workspace.js';

const count = async (space, ...files) => {
  const { code, stdout } = await space.cli(['junit', '--json', ...files]);
  const { metrics, error } = JSON.parse(stdout);
  return [code, ...(error ? [error] : [metrics.passed, metrics.failed, metrics.skipped])];
};

testWithData.each([
  ['ctest-3.25-all-states', 1, 7, 8, 3],
  ['ctest-4-all-states', 1, 7, 8, 3],
  ['ctest-3.25-missing-executable', 1, 0, 1, 0],
  ['ctest-3.25-no-tests', 1, 0, 0, 0],
  ['pytest-all-states', 1, 3, 4, 2],
  ['pytest-horovod-fail', 1, 3, 1, 1],
  ['surefire-flaky', 0, 2, 0, 0],
  ['surefire-no-time', 0, 8, 0, 0],
  ['gotestsum', 1, 42, 13, 5],
  ['nested-suites', 0, 5, 0, 0],
])('%s gives its true outcomes', async (name, ...expected) => {
  expect(await count(workspace(), dataFile(`harness/junit/${name}.xml`))).toEqual(expected);
});

test.each([
  ['<testsuite><testcase name="a"><skipped/></testcase></testsuite>', 1, 0, 0, 1],
  ['<testsuite><testcase name="a"><skipped/><error/></testcase></testsuite>', 1, 0, 1, 0],
  ['<testsuite><testcase name="a"/><error message="set-up"/></testsuite>', 1, 1, 1, 0],
  ['<testsuite errors="1"><testcase name="a"/></testsuite>', 1, 1, 1, 0],
  ['\ufeff<testsuite><testcase name="a"/>\r\n<testcase name="DISABLED_b" status="notrun"/></testsuite>', 0, 1, 0, 1],
  ['<testsuite><testcase name="a"/>', 2, expect.stringContaining('not whole XML')],
  ['<html/>', 2, expect.stringContaining('not a JUnit report')],
  ['', 2, expect.stringContaining('it is empty')],
])('%j', async (text, ...expected) => {
  expect(await count(workspace({ 'a.xml': text }), 'a.xml')).toEqual(expected);
});

test('as a scorer it adds reports up, and fails without any gate', async () => {
  const writing = (id, cases) => ({
    id,
    workflow: shell(`for n in 1 2; do echo '<testsuite>${cases}</testsuite>' > $n.xml; done`, {
      outputs: { junit: '*.xml' },
    }),
    scorers: ['junit'],
  });
  const { results, stdout } = await catalogue([
    writing('good', '<testcase/>'),
    writing('bad', '<testcase/><testcase name="b"><failure message="no"/></testcase>'),
    writing('none', ''),
  ]).run();
  expect(Object.values(results).map(({ status, metrics }) => [status, metrics.passed])).toEqual([
    ['passed', 2],
    ['failed', 2],
    ['failed', 0],
  ]);
  expect(stdout).toContain('bad: failed = 2, floor <= 0 (b: no; b: no)');
});
