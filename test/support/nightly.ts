import { readdirSync } from 'node:fs';
import { repository } from './git.js';
import { workspace } from './workspace.js';

/** A project in git, and beside it the nightly settings and their archive. */
export function nightlyProject(files, settings) {
  const [project, home] = [workspace(files), workspace()];
  const repo = repository(project);
  const configure = (more = {}) =>
    home.write(
      'nightly.yaml',
      JSON.stringify({ name: 'demo', repository: project.folder, archive: 'archive', ...settings, ...more }, null, 2),
    );
  configure();
  const change = (edits, message = `Change ${Object.keys(edits)}`) => {
    for (const [name, content] of Object.entries(edits)) project.write(name, content);
    repo.commit(message);
    return repo.git('rev-parse', 'HEAD');
  };
  const json = async (args, env) => {
    const { code, stdout, stderr } = await home.cli([...args, '--json'], { http_proxy: '', ...env });
    return { code, stderr, ...JSON.parse(stdout) };
  };
  const night = async (env = {}, ...args) => {
    const result = await json(['nightly', ...args], env);
    if (!result.name) return result;
    const read = (name) => home.read(`archive/${result.name}/${name}`);
    const entries = Object.fromEntries(
      result.tiers.flatMap(({ name, whole, entries: own }) => [
        [name, whole],
        ...own.map((entry) => [`${name}/${entry.name}`, entry]),
      ]),
    );
    const statuses = Object.fromEntries(Object.entries(entries).map(([id, { status }]) => [id, status]));
    const failures = Object.fromEntries((result.trends?.failures ?? []).map(({ id, state }) => [id, state]));
    return { ...result, read, summary: read('summary.md'), entries, statuses, failures };
  };
  const lines = () =>
    home
      .read('archive/history.tsv')
      .trimEnd()
      .split('\n')
      .map((line) => line.split('\t'));
  const nights = () => readdirSync(home.path('archive')).filter((name) => /^\d/.test(name));
  return { ...repo, project, home, configure, change, json, night, lines, nights };
}

export function sh(script) {
  return ['sh', '-c', script];
}
