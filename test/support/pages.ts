import { once } from 'node:events';
import { encode } from 'fast-png';
import { onTestFinished } from 'vitest';

export const MARKUP = '</script><img src=x onerror="document.title=1"><b id="bold">x</b>';

export const PICTURE = encode({ width: 3, height: 2, channels: 1, data: new Uint8Array([0, 50, 100, 150, 200, 250]) });

export function embeddedView(html) {
  return JSON.parse(/<script type="application\/json" id="view">(.*?)<\/script>/s.exec(html)[1]);
}

/** `truthgate ui` in a workspace, until the test ends. */
export async function startUi(project, args = []) {
  const { child, done } = project.start(['ui', '--json', ...args]);
  const stop = () => {
    child.kill('SIGINT');
    return done;
  };
  onTestFinished(stop);
  return { url: JSON.parse((await once(child.stdout, 'data'))[0]).url, stop };
}
