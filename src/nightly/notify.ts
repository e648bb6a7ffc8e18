import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { StageError, toFailure } from '../core/errors.js';
import type { Delivery, Night } from '../records/night.js';
import { trendSections } from '../report/history.js';
import { type Message, send } from './channels.js';
import type { Config, Reach } from './config.js';
import { redactor } from './secrets.js';
import { CHANNEL_KINDS, type Channel } from './settings.js';

const PAUSES_MS = [500, 2000];
const MOST_LINES = 10;
const MOST_BACKLOG = 30;

/** Returns what went wrong on the last attempt. */
async function tryToSend(channel: Channel, message: Message, reach: Reach): Promise<string | undefined> {
  for (let attempt = 0; ; attempt++) {
    try {
      await send(channel, message, reach);
      return undefined;
    } catch (error) {
      if (attempt === PAUSES_MS.length || channel.file || error instanceof StageError)
        return redactor(reach)(toFailure(error).message);
      await sleep(PAUSES_MS[attempt]);
    }
  }
}

/** Each channel is tried on its own. Those that work are told of those that do not. */
async function broadcast(
  reach: Reach,
  message: Message,
  isDue: (channel: Channel) => boolean,
  earlier: readonly Delivery[] = [],
): Promise<Delivery[]> {
  const counts = new Map<string, number>();
  const attempts = reach.channels.map(async (channel) => {
    const kind = CHANNEL_KINDS.find((each) => channel[each]) ?? '';
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
    const name = `${kind} ${counts.get(kind)}`;
    const { backlog = [] } = earlier.find((delivery) => delivery.channel === name) ?? {};
    if (!isDue(channel) && backlog.length === 0) return [];
    const error = await tryToSend(
      channel,
      { ...message, lines: [...message.lines, ...backlog.map((missed) => `Not delivered earlier: ${missed}`)] },
      reach,
    );
    const delivery = {
      channel: name,
      error,
      backlog: error ? [...backlog, `${message.name}: ${message.subject}`].slice(-MOST_BACKLOG) : undefined,
    };
    return [{ channel, delivery }];
  });
  const sent = (await Promise.all(attempts)).flat();
  const faults = sent.flatMap(({ delivery: { channel, error } }) =>
    error ? `The notification by ${channel} failed: ${error}` : [],
  );
  const notice = {
    ...message,
    lines: [...message.lines, ...faults],
    facts: { ...message.facts, failedNotifications: faults },
  };
  const working =
    faults.length > 0
      ? reach.channels.filter((channel) => !sent.some((each) => each.channel === channel && each.delivery.error))
      : [];
  await Promise.all(working.map((channel) => tryToSend(channel, notice, reach)));
  return sent.map(({ delivery }) => delivery);
}

/** `previous` is the night before, if there is one. */
export function announceNight(night: Night, previous: Night | undefined, config: Config): Promise<Delivery[]> {
  const { name, project, status, headline, commit, branch, host, trends, warnings } = night;
  const sections = trends
    ? trendSections({ ...trends, changePoints: trends.changePoints.filter(({ nightsAgo }) => nightsAgo < 3) }, night)
    : [];
  const lines = sections.flatMap(({ heading, lines: all }) => [
    `${heading}:`,
    ...all.slice(0, MOST_LINES).map((line) => `  ${line}`),
    ...(all.length > MOST_LINES ? [`  and ${all.length - MOST_LINES} more`] : []),
  ]);
  const having = (state: string): string[] =>
    trends?.failures.filter((failure) => failure.state === state).map(({ id }) => id) ?? [];
  // Flaky or not, these passed the time before.
  const newlyFailed =
    trends?.failures.filter(({ failsNow, since }) => failsNow && since?.night === name).map(({ id }) => id) ?? [];
  const message = {
    name,
    subject: `${project}: ${headline}`,
    lines: [
      `${[branch, commit?.slice(0, 10)].filter(Boolean).join(' at ') || 'No commit'} on ${host.name}`,
      ...lines,
      ...warnings.map((warning) => `Warning: ${warning}`),
    ],
    link: config.url ? `${config.url.replace(/\/$/, '')}/${name}/summary.md` : join(config.archive, name, 'summary.md'),
    facts: { project, night: name, status, headline, commit, newlyFailed, fixed: having('fixed') },
  };
  const hasChanged =
    status === 'error' || status !== previous?.status || newlyFailed.length + having('fixed').length > 0;
  return broadcast(
    config,
    message,
    ({ when }) => ({ always: true, failure: status !== 'passed', change: hasChanged })[when],
    previous?.deliveries,
  );
}

/** For a fault that left no night to report. */
export function announceBreakdown(reach: Reach, error: unknown): Promise<Delivery[]> {
  const { project } = reach;
  const [cause, ...more] = redactor(reach)(toFailure(error).message).split('\n');
  const headline = `ERROR: the runner broke: ${cause}`;
  const name = `${new Date().toISOString().replace(/[:.]/g, '-')}_breakdown`;
  const message = {
    name,
    subject: `${project}: ${headline}`,
    lines: [...more.slice(0, MOST_LINES), `On ${hostname()}`],
    facts: { project, status: 'error', headline, newlyFailed: [] },
  };
  return broadcast(reach, message, () => true);
}
