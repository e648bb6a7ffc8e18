// Where the time goes, and how it scales.
import type { VNode } from 'preact';
import type { Figure } from '../../core/figure.js';
import { formatValue } from '../../core/gate.js';
import { groupBy } from '../../core/group.js';
import type { Bar, ExperimentView } from '../../records/views.js';
import { formatSeconds } from '../../report/wording.js';
import { Scroll, usePages } from './parts.js';

interface Lane {
  name: string;
  depth: number;
  bars: Bar[];
  seconds: number;
  peakMib?: unknown;
  note?: string;
}

function lanesOf({ stages, timeline = [] }: ExperimentView): Lane[] {
  const calls = groupBy(timeline, ({ name }) => name);
  const zero = Math.min(...stages.map(({ start_s }) => start_s));
  return stages.flatMap(({ name, component, start_s, costs, cache, spans = [] }) => [
    {
      name,
      depth: 0,
      bars: [{ name, start: start_s - zero, seconds: costs.wall_s }],
      seconds: costs.wall_s,
      peakMib: costs.peak_mib,
      note: cache?.hit ? `${component}, from the cache` : component,
    },
    ...spans.map((span) => ({
      name: span.name.split('/').at(-1) ?? '',
      depth: span.name.split('/').length,
      bars: calls.get(`${name}/${span.name}`) ?? [],
      seconds: span.wall_s,
      peakMib: span.peak_mib,
      note: span.calls > 1 ? `${span.calls} calls` : undefined,
    })),
  ]);
}

export function Timeline({ experiment }: { experiment: ExperimentView }): VNode {
  const all = lanesOf(experiment);
  const [lanes, more] = usePages(all, 40);
  const end = all
    .flatMap(({ bars }) => bars)
    .reduce((most, { start, seconds }) => Math.max(most, start + seconds), 1e-6);
  const percent = (seconds: number): string => `${(100 * Math.max(0, seconds)) / end}%`;
  return (
    <Scroll>
      <table class="timeline">
        <thead>
          <tr>
            <th>Stage</th>
            <th>0 to {formatSeconds(end)}</th>
            <th class="number">Time</th>
            <th class="number">Peak MiB</th>
          </tr>
        </thead>
        <tbody>
          {lanes.map(({ name, depth, bars, seconds, peakMib, note }, place) => (
            <tr key={place} class={depth ? 'span' : 'stage'}>
              <th scope="row" style={{ paddingLeft: `${0.6 + depth}rem` }}>
                {name} <span class="soft">{note}</span>
              </th>
              <td>
                <div class="lane">
                  {bars.map((bar) => (
                    <i key={bar.start} style={{ left: percent(bar.start), width: percent(bar.seconds) }} />
                  ))}
                </div>
              </td>
              <td class="number">{formatSeconds(seconds)}</td>
              <td class="number">{typeof peakMib === 'number' && formatValue(peakMib)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </Scroll>
  );
}

/** The curves of a profile: against size on the fewest threads, and against threads at the largest size. */
export function scalingFigures(
  { sweep = [], unit = 'size', metrics }: ExperimentView,
  byId: ReadonlyMap<string, ExperimentView>,
): Figure[] {
  const fewestThreads = Math.min(...sweep.map(({ threads }) => threads));
  const largest = Math.max(...sweep.map(({ size = 0 }) => size));
  const curve = (cells: typeof sweep, along: 'size' | 'threads', cost: 'wall_s' | 'peak_mib'): Figure[] => {
    const places = [...groupBy(cells, (cell) => cell[along] ?? 0)].sort(([a], [b]) => a - b);
    if (places.length < 2) return [];
    const stages = byId.get(cells[0].id)?.stages.map(({ name }) => name) ?? [];
    const series = stages.map((stage) => {
      const y = places.map(([, repeats]) => {
        const values = repeats
          .map(({ id }) => byId.get(id)?.metrics[`${stage}.${cost}`])
          .filter((value) => typeof value === 'number');
        return values.sort((a, b) => a - b)[values.length >> 1] ?? null;
      });
      const [figure, fitted] =
        along === 'size' ? ['exponent', metrics[`${stage}.exponent`]] : ['speed-up', metrics[`${stage}.speedup`]];
      const label =
        cost === 'wall_s' && typeof fitted === 'number' ? `${stage}, ${figure} ${formatValue(fitted)}` : stage;
      return { label, mark: 'line' as const, x: places.map(([place]) => place), y };
    });
    const [title, label] = cost === 'wall_s' ? ['Time', 'seconds'] : ['Peak memory', 'MiB'];
    return [
      {
        title: `${title} against ${along}`,
        chart: {
          x: { label: along === 'size' ? unit : along, log: along === 'size' },
          y: { label, log: along === 'size' && cost === 'wall_s' },
          series,
        },
      },
    ];
  };
  const bySize = sweep.filter(({ threads }) => threads === fewestThreads);
  return [
    ...curve(bySize, 'size', 'wall_s'),
    ...curve(bySize, 'size', 'peak_mib'),
    ...curve(
      sweep.filter(({ size = 0 }) => size === largest),
      'threads',
      'wall_s',
    ),
  ];
}
