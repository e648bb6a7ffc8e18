import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { confine } from '../io/files.js';
import { type History, SECONDS } from '../records/history.js';
import { BUILD_TIER, entryId, type Night, type Trends, WHOLE_TIER } from '../records/night.js';
import { readRun } from '../records/read.js';
import type { HistoryView, NightView, SeriesView } from '../records/views.js';
import { viewRun } from '../report/run-view.js';
import type { Archive } from './archive.js';

export const INDEX_FILE = 'index.html';
const SHOWN_NIGHTS = 366;

export function viewNight(folder: string, night: Night, first: readonly string[] = []): NightView {
  const runs = night.tiers.flatMap(({ name }) => {
    const run = confine(folder, join(name, 'run'));
    if (!run || !existsSync(join(run, 'summary.json'))) return [];
    const { summary, record } = readRun(run);
    return [[name, viewRun(run, summary, record, first)]];
  });
  return { kind: 'night', ...night, runs: Object.fromEntries(runs) };
}

export function viewHistory(archive: Archive, history: History, trends: Trends): HistoryView {
  const first = Math.max(0, history.nights.length - SHOWN_NIGHTS);
  const nights = history.nights.slice(first);
  const last = archive.latest().findLast(({ hasEnded }) => hasEnded);
  const series = history.series.flatMap(
    ({ tier, entry, metric, nights: places, values, statuses, floors }): SeriesView[] => {
      const isTime = metric === SECONDS;
      const shown = new Array<number | null>(nights.length).fill(null);
      for (let place = places.length - 1; places[place] >= first; place--)
        if (!Number.isNaN(values[place]) && (!isTime || statuses[place] === 'passed'))
          shown[places[place] - first] = Number(values[place].toPrecision(6));
      if (
        shown.every((value) => value === null || (isTime && value === 0)) ||
        (isTime && entry === WHOLE_TIER && tier !== BUILD_TIER)
      )
        return [];
      return [
        {
          id: entryId(tier, entry),
          metric: isTime ? undefined : metric,
          values: shown,
          floors: floors.map((floor) => ({ ...floor, night: floor.night - first })),
        },
      ];
    },
  );
  const changePoints = trends.changePoints.filter(({ nightsAgo }) => nightsAgo < nights.length);
  return {
    kind: 'history',
    project: last?.project ?? basename(archive.folder),
    headline: last?.headline,
    nights,
    earlierNights: first,
    trends: { ...trends, changePoints },
    series,
  };
}
