// The server of the local page. It runs nothing itself, and shows only what runs have stored.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createReadStream, statSync } from 'node:fs';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { createAdaptorServer } from '@hono/node-server';
import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import * as z from 'zod';
import { settings } from '../catalogue/settings.js';
import { InputError, toFailure } from '../core/errors.js';
import { parseParameters } from '../core/validate.js';
import { compareRuns } from '../floors/baseline.js';
import { isRunning } from '../io/liveness.js';
import { Archive } from '../nightly/archive.js';
import { analyse } from '../nightly/trends.js';
import { viewHistory, viewNight } from '../nightly/views.js';
import { NIGHT_FILE } from '../records/night.js';
import { readNight, readRun } from '../records/read.js';
import { judgedValue } from '../records/results.js';
import { formatPage } from '../report/html.js';
import { viewRun } from '../report/run-view.js';
import { verdictLine } from '../report/wording.js';
import { defaultFolder } from '../run/run-folder.js';
import { guard } from './guard.js';
import { Launcher, startCli } from './launcher.js';
import type { Comparison, RunEntry } from './protocol.js';
import { FolderShelf, imageTypeOf } from './shelf.js';

const MOST_REQUEST_BYTES = 4 << 20;

const launch = z.strictObject({
  ids: z.array(settings.id).min(1).optional(),
  jobs: z.int().min(1).default(1),
  baseline: z.string().optional(),
});

export interface Site {
  /** The catalogue folder. */
  dir: string;
  /** The folder of run folders. */
  runs: string;
  /** Throws if there is none. */
  archive(): string;
  port: number;
}

/** Summaries may be large, so each is read again only when it changes. */
function runLister(runs: FolderShelf): () => RunEntry[] {
  const known = new Map<string, { mtimeMs: number; entry: RunEntry }>();
  const entryOf = (name: string): RunEntry => {
    const { mtimeMs } = statSync(join(runs.folder(name), 'summary.json'));
    const earlier = known.get(name);
    if (earlier?.mtimeMs === mtimeMs) return earlier.entry;
    let entry: RunEntry;
    try {
      const { summary, record } = readRun(runs.folder(name));
      if (record.runningAs && isRunning(record.runningAs))
        return { name, status: 'running', startedAt: summary.startedAt, line: 'Running' };
      entry = { name, status: summary.status, startedAt: summary.startedAt, line: verdictLine(summary) };
    } catch (error) {
      entry = { name, status: 'error', startedAt: new Date(mtimeMs).toISOString(), line: toFailure(error).message };
    }
    known.set(name, { mtimeMs, entry });
    return entry;
  };
  return () =>
    runs
      .names()
      .map(entryOf)
      .sort((a, b) => b.startedAt.localeCompare(a.startedAt));
}

function compare(runs: FolderShelf, earlier = '', later = ''): Comparison {
  const [before, after] = [earlier, later]
    .map((name) => readRun(runs.folder(name)))
    .map(({ summary, record }) => ({ ...summary, record }));
  const rows = Object.entries(after.experiments).flatMap(([id, { gates }]) =>
    [...new Set(Object.hasOwn(before.experiments, id) ? gates.map(({ metric }) => metric) : [])].map((metric) => {
      const [old, now] = [before, after]
        .map(({ experiments }) => judgedValue(experiments[id], metric))
        .map((value) => (typeof value === 'number' ? value : undefined));
      return { id, metric, before: old, after: now };
    }),
  );
  return { report: compareRuns(earlier, before, after), rows };
}

function routes(site: Site, launcher: Launcher, token: string): Hono {
  const runs = new FolderShelf(site.runs, ['summary.json', 'run.json']);
  const nights = (): FolderShelf => new FolderShelf(site.archive(), [NIGHT_FILE]);
  const shelfOf = (kind: string | undefined): FolderShelf => (kind === 'night' ? nights() : runs);
  const listRuns = runLister(runs);
  const app = new Hono();
  app.use(guard(token), bodyLimit({ maxSize: MOST_REQUEST_BYTES }));
  app.onError((error, context) => {
    const { errorClass, message } = toFailure(error);
    return context.json(
      { error: message, problems: (error as { problems?: unknown }).problems },
      errorClass === 'input' || error instanceof SyntaxError ? 400 : 500,
    );
  });

  app.get('/', (context) => context.html(formatPage({ title: 'truthgate', bundle: 'ui' })));
  app.get('/api/catalogue', async (context) => {
    const listed = await startCli<object>(['list', `--dir=${site.dir}`]).answer;
    return context.json(listed, 'error' in listed ? 400 : 200);
  });
  app.get('/api/launcher', (context) => context.json(launcher.state));
  app.post('/api/launch', async (context) => {
    const { ids = [], jobs, baseline } = parseParameters(launch, await context.req.json());
    if (launcher.isBusy) return context.json({ error: 'A run is going already. Wait for it, or cancel it.' }, 409);
    const against = baseline ? [`--baseline=${runs.folder(baseline)}`] : [];
    launcher.start(defaultFolder(new Date().toISOString(), site.runs), [
      `--dir=${site.dir}`,
      `--jobs=${jobs}`,
      ...against,
      '--',
      ...ids,
    ]);
    return context.json(launcher.state);
  });
  app.post('/api/cancel', (context) => {
    launcher.cancel();
    return context.json(launcher.state);
  });

  app.get('/api/runs', (context) => context.json(listRuns()));
  app.get('/api/run', (context) => {
    const { folder, summary, record } = readRun(runs.folder(context.req.query('name')));
    return context.json(viewRun(folder, summary, record));
  });
  app.get('/api/compare', (context) =>
    context.json(compare(runs, context.req.query('earlier'), context.req.query('later'))),
  );
  app.get('/api/history', (context) => {
    const archive = new Archive(site.archive());
    const { history } = archive.load();
    return context.json(viewHistory(archive, history, analyse(history)));
  });
  app.get('/api/night', (context) => {
    const folder = nights().folder(context.req.query('name'));
    return context.json(viewNight(folder, readNight(folder)));
  });
  app.get('/api/file', (context) => {
    const { shelf, name, path } = context.req.query();
    return context.json(shelfOf(shelf).content(name, path));
  });
  app.get('/api/download', (context) => {
    const { shelf, name, path: inside } = context.req.query();
    const path = shelfOf(shelf).path(name, inside);
    if (!statSync(path).isFile()) throw new InputError(`"${inside}" is a folder`);
    const headers = {
      'content-type': imageTypeOf(path) ?? 'application/octet-stream',
      'content-disposition': 'attachment',
      'content-security-policy': 'sandbox',
    };
    return context.body(Readable.toWeb(createReadStream(path)) as ReadableStream, 200, headers);
  });
  return app;
}

/** `close` cancels a run that is going, and waits for it. */
export async function serveSite(site: Site): Promise<{ url: string; close(): Promise<void> }> {
  const [token, launcher] = [randomBytes(24).toString('base64url'), new Launcher()];
  const server = createAdaptorServer(routes(site, launcher, token)) as Server;
  await once(server.listen(site.port, '127.0.0.1'), 'listening').catch((error) => {
    throw new InputError(`port ${site.port} cannot be used (${error.code}); choose another with --port`);
  });
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/?token=${token}`,
    async close() {
      server.close();
      server.closeAllConnections();
      await launcher.cancel();
    },
  };
}
