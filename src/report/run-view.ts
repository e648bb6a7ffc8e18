import { join } from 'node:path';
import { holds } from '../core/gate.js';
import { confine } from '../io/files.js';
import { readFigures } from '../records/figures.js';
import type { ExperimentResult, Summary } from '../records/results.js';
import type { RunRecord } from '../records/run-record.js';
import { readSpans, SPANS_FILE } from '../records/spans.js';
import type { Bar, ExperimentView, RunView } from '../records/views.js';

/** So that the report can still be mailed. */
const MOST_FIGURE_CHARACTERS = 12 << 20;
/** After this many experiments whose figures did not fit, no more are read. */
const MOST_MISFITS = 10;
const MOST_BARS = 300;
/** In a larger run, only this many get their spans drawn, those that did not pass first. */
const MOST_TIMELINES = 200;

function timelineOf(folder: string, id: string, { stages, seeds }: ExperimentResult): Bar[] | undefined {
  if (seeds || !stages.some(({ spans }) => spans)) return undefined;
  const zero = stages[0].start_s;
  const spansOf = (stage: string): ReturnType<typeof readSpans> => {
    try {
      return readSpans(confine(folder, join(id, stage, SPANS_FILE)) ?? '');
    } catch {
      return [];
    }
  };
  const bars = stages.flatMap(({ name: stage, spans }) =>
    (spans ? spansOf(stage) : []).flatMap(({ name, start_s, wall_s }) =>
      start_s === undefined
        ? []
        : {
            name: `${stage}/${name}`,
            start: Number((start_s - zero).toFixed(5)),
            seconds: Number(wall_s.toPrecision(4)),
          },
    ),
  );
  return bars
    .sort((a, b) => b.seconds - a.seconds)
    .slice(0, MOST_BARS)
    .sort((a, b) => a.start - b.start);
}

/** The first seed that misses a failed gate, or else the first of all. */
function tellingSeed({ seeds = [], gates }: ExperimentResult): number {
  const failed = gates.filter(({ passed }) => !passed);
  const isFailing = ({ metrics }: (typeof seeds)[number]): boolean =>
    failed.some(({ metric, sense, floor = 0 }) => sense && !holds(metrics[metric], sense, floor));
  return (seeds.find(isFailing) ?? seeds[0]).seed;
}

/** The figures of `first` come first, then those of experiments that did not pass, and the rest as far as they fit. */
export function viewRun(
  folder: string,
  { experiments: results, ...summary }: Summary,
  record: RunRecord,
  first: readonly string[] = [],
): RunView {
  const experiments = Object.entries(results).map(([id, { traits: _, ...result }]): ExperimentView => {
    const { experiment, description, labels, when, sweep, unit } = record.experiments[id] ?? {};
    // The stages hold the spans already.
    const metrics = Object.fromEntries(
      Object.entries(result.metrics).filter(
        ([name]) => sweep || !name.includes('.span.') || result.gates.some(({ metric }) => metric === name),
      ),
    );
    const stages = result.stages.map((stage) => ({ ...stage, artifacts: [] }));
    return { id, experiment, description, labels, when, sweep, unit, ...result, metrics, stages };
  });
  const urgency = ({ id, status }: ExperimentView): number =>
    2 * Number(first.includes(id)) + Number(status !== 'passed');
  let [room, misfits] = [MOST_FIGURE_CHARACTERS, 0];
  for (const [rank, view] of experiments.toSorted((a, b) => urgency(b) - urgency(a)).entries()) {
    const { id, stages, seeds } = view;
    if (rank < MOST_TIMELINES) view.timeline = timelineOf(folder, id, view);
    const shownSeed = seeds && tellingSeed(view);
    const drawing = stages.filter(
      ({ name, hasFigures }) => hasFigures && (!seeds || name.startsWith(`seed-${shownSeed}/`)),
    );
    if (drawing.length === 0) continue;
    const figures =
      room > 0
        ? drawing.flatMap(({ name }) =>
            readFigures(folder, join(id, name)).map((figure) =>
              drawing.length > 1 || seeds ? { ...figure, title: `${figure.title} (${name})` } : figure,
            ),
          )
        : [];
    const characters = JSON.stringify(figures).length;
    const fits = room > 0 && (characters <= room || first.includes(id));
    Object.assign(view, fits ? { figures } : { lacksFigures: true });
    if (fits) room -= characters;
    else if (++misfits > MOST_MISFITS) room = 0;
  }
  const { commit, dirty, host, tools, sources, shard, shards } = record;
  return {
    kind: 'run',
    ...summary,
    experiments,
    record: { commit, dirty, host, tools, sources, shards, shard: shard && { ...shard, ids: [] } },
  };
}
