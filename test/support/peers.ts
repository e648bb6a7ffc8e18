import { execFileSync } from 'node:child_process';

/** Runs a script that sees its input as `given` and prints JSON as its last line. */
export function python(script, given, cwd, env = {}) {
  const preamble =
    'import json, sys, warnings\nimport numpy as np\nwarnings.simplefilter("ignore")\ngiven = json.load(sys.stdin)\n';
  const output = execFileSync('python3', ['-c', preamble + script], {
    input: JSON.stringify(given),
    encoding: 'utf8',
    cwd,
    stdio: 'pipe',
    env: { ...process.env, ...env },
    maxBuffer: 1 << 28,
  });
  return JSON.parse(output.trimEnd().split('\n').at(-1).replaceAll('NaN', 'null'));
}
