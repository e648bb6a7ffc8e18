import type { VNode } from 'preact';
import { formatValue } from '../../core/gate.js';
import { groupBy } from '../../core/group.js';
import { count } from '../../core/words.js';
import type { ChangePoint } from '../../records/night.js';
import type { HistoryView, SeriesView } from '../../records/views.js';
import { trendSections } from '../../report/history.js';
import { Chart } from './chart.js';
import { FilterBox, matcherOf } from './filter.js';
import { Findings, lookOf, Section, usePages, Verdict } from './parts.js';
import { useStored } from './stored.js';

const keyOf = ({ id, metric }: { id: string; metric?: string }): string => `${id} ${metric ?? 'time'}`;

function Trend({
  series,
  nights,
  steps,
}: {
  series: SeriesView;
  nights: HistoryView['nights'];
  steps: readonly ChangePoint[];
}): VNode {
  const { id, metric, values, floors } = series;
  const floorLines = (['min', 'max'] as const).flatMap((side) => {
    // Each floor holds from its night until the next.
    const x = floors.flatMap(({ night }, place) => [
      Math.max(0, night - 0.5),
      Math.max(0, (floors[place + 1]?.night ?? nights.length - 0.5) - 0.5),
    ]);
    const y = floors.flatMap((floor, place) => Array(2).fill((floors[place + 1]?.night ?? 1) > 0 ? floor[side] : null));
    return y.some((value) => value !== null)
      ? [{ label: `${side} ${floors.at(-1)?.[side] ?? '(removed)'}`, mark: 'line' as const, x, y }]
      : [];
  });
  const last = values.findLast((value) => value !== null) ?? 0;
  const chart = {
    x: { label: 'night' },
    y: { label: metric ? '' : 'seconds' },
    series: [
      { label: `last ${formatValue(last)}`, mark: 'line' as const, x: values.map((_, night) => night), y: values },
      ...floorLines,
    ],
    rules: steps.map(({ nightsAgo, to }) => ({
      x: nights.length - 1.5 - nightsAgo,
      label: steps.length < 4 ? to.commit.slice(0, 7) : undefined,
    })),
  };
  const places = [...new Set([0.08, 0.5, 0.9].map((share) => Math.round(share * (nights.length - 1))))];
  return (
    <figure class="card trend">
      <figcaption>
        {metric ?? 'Time'} <span class="soft">{id}</span>
      </figcaption>
      <Chart
        figure={{ title: keyOf(series), chart }}
        height={200}
        xTicks={places.map((place) => [place, nights[place].night.slice(0, 10)])}
      />
    </figure>
  );
}

export function History({ view, linkTo }: { view: HistoryView; linkTo(night: string): string }): VNode {
  const { project, nights, earlierNights, headline, trends, series } = view;
  const [text, setText] = useStored('trends', '');
  const steps = groupBy(trends.changePoints, keyOf);
  const flagged = new Set([...trends.drifting, ...trends.slow, ...trends.changePoints].map(keyOf));
  const rank = (each: SeriesView): number =>
    2 * Number(flagged.has(keyOf(each))) + Number(each.floors.some(({ min, max }) => min !== null || max !== null));
  const matches = matcherOf(text);
  const [shown, more] = usePages(
    series.filter((each) => matches([keyOf(each)])).sort((a, b) => rank(b) - rank(a)),
    12,
  );
  const last = nights.at(-1);
  if (!last) return <p class="notice">No night has ended yet.</p>;
  const findings = trendSections(trends);
  return (
    <>
      <Verdict
        status={last.status}
        line={headline ?? last.status.toUpperCase()}
        facts={[project, `the last night, ${last.night}`, count(nights.length + earlierNights, 'night')]}
      />
      <Section title="Nights, newest first">
        <ol class="nights card">
          {nights.toReversed().map(({ night, status }) => (
            <li key={night}>
              <a
                class={`sign ${lookOf(status)[1]}`}
                href={linkTo(night)}
                title={`${night}: ${status}`}
                aria-label={`${night}: ${status}`}
              >
                {lookOf(status)[0]}
              </a>
            </li>
          ))}
        </ol>
      </Section>
      {findings.length > 0 && (
        <Section title="Findings">
          {findings.map((section) => (
            <Findings key={section.heading} {...section} />
          ))}
        </Section>
      )}
      <Section title="Trends">
        <div class="controls">
          <FilterBox noun="trends" by="entry or metric" text={text} onChange={setText} />
          <span class="soft">An upright line is a change point, with its commit.</span>
        </div>
        <div class="figures">
          {shown.map((each) => (
            <Trend key={keyOf(each)} series={each} nights={nights} steps={steps.get(keyOf(each)) ?? []} />
          ))}
        </div>
        {more}
      </Section>
    </>
  );
}
