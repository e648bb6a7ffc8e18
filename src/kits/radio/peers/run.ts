import { copyFileSync, existsSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { singlePath } from '../../../core/artifact.js';
import type { Context, Products } from '../../../core/component.js';
import { StageError } from '../../../core/errors.js';
import { launchCommand } from '../../../execute/programs.js';
import { packageFile, readText } from '../../../io/files.js';
import { hashText } from '../../../io/hash.js';
import { islandSigma } from '../parameters.js';
import type { Peer, PeerParameters } from './declarations.js';

const PRINT_VERSION = `
import importlib.metadata, sys
print("version:", next((each.version for each in importlib.metadata.distributions(name=sys.argv[1])), "none"))`;

function scriptOf(peer: string): string {
  return packageFile(`dist/peers/run_${peer}.py`);
}

function python({ executable, launcher }: PeerParameters, context: Context): string[] {
  return launchCommand(executable, launcher, context);
}

export async function identify(
  { name, distribution }: Peer,
  parameters: PeerParameters,
  context: Context,
): Promise<Record<string, string>> {
  const output = await context.spawn([...python(parameters, context), '-c', PRINT_VERSION, distribution], {
    capture: true,
  });
  const version = /^version: (\S+)/m.exec(output)?.[1] ?? 'none';
  if (version === 'none')
    throw new StageError(
      'requirement',
      `${parameters.executable} has no ${distribution}; run "pip install ${distribution}", or name another Python with "executable"`,
    );
  // It would be compared with itself.
  if (version.includes('truthgate'))
    throw new StageError(
      'requirement',
      `the ${distribution} of ${parameters.executable} is truthgate's stand-in; name a Python with the real one`,
    );
  return { version, scriptSha256: hashText(readText(scriptOf(name))) };
}

/** The script is copied into the folder, which a container must mount anyway. */
export async function runPeer(peer: Peer, parameters: PeerParameters, context: Context): Promise<Products> {
  const { executable: _executable, launcher: _launcher, ...settings } = parameters;
  const script = basename(scriptOf(peer.name));
  copyFileSync(scriptOf(peer.name), join(context.folder, script));
  const threads = Number(context.env.TRUTHGATE_THREADS ?? 1);
  const image = resolve(singlePath(context.inputs, 'image'));
  await context.spawn([
    ...python(parameters, context),
    script,
    image,
    JSON.stringify({ ...settings, island_sigma: islandSigma(settings), threads }),
  ]);
  const outputs = Object.fromEntries(peer.writes.map((role) => [role, join(context.folder, `${role}.fits`)]));
  const lacking = peer.writes.find((role) => !existsSync(outputs[role]));
  if (lacking) throw new StageError('output', `${peer.distribution} exited with 0 but did not write its ${lacking}`);
  return { outputs };
}
