import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { groupBy } from '../../core/group.js';
import { count } from '../../core/words.js';
import type { BaselineReport } from '../../records/results.js';
import type { RunView } from '../../records/views.js';
import { baselineSections, baselineTally } from '../../report/baseline.js';
import { causes, statusWord, verdictLine } from '../../report/wording.js';
import { Figures } from './chart.js';
import { Experiment } from './experiment.js';
import { Benchmark } from './gates.js';
import { Failures, Listing, type Row, useListing } from './listing.js';
import { Matrix } from './matrix.js';
import { Facts, Findings, Fold, Log, Section, severityOf, showTime, usePages, Verdict, Warnings } from './parts.js';
import { scalingFigures } from './profile.js';

const MOST_CELLS_OPEN = 400;

export function BaselineFindings({ report }: { report: BaselineReport }): VNode {
  return (
    <>
      {baselineSections(report)
        .toReversed()
        .map((section) => (
          <Findings key={section.heading} {...section} />
        ))}
    </>
  );
}

function Provenance({ record: { commit, dirty, host, tools, sources, shard, shards }, startedAt }: RunView): VNode {
  const facts = {
    Started: startedAt,
    Commit: commit ? `${commit}${dirty ? ', with uncommitted changes' : ''}` : 'not in git',
    Shard: shard && `${shard.index} of ${shard.count}`,
    ...Object.fromEntries(
      (shards ?? [{ index: 0, host }]).map(({ index, host: { name, cores, cpu } }) => [
        index ? `Host of shard ${index}` : 'Host',
        `${name}: ${cores} cores of ${cpu}`,
      ]),
    ),
    System: `${host.platform} ${host.release} ${host.arch}`,
    truthgate: `${tools.truthgate} on Node ${tools.node}`,
  };
  return (
    <div class="card">
      <Facts facts={facts} />
      {sources.map(({ path, text }) => (
        <Fold key={path} title={path}>
          {() => <Log text={text} />}
        </Fold>
      ))}
    </div>
  );
}

export function Run({ view }: { view: RunView }): VNode {
  const { status, experiments, baseline, warnings, record, startedAt } = view;
  const byId = useMemo(() => new Map(experiments.map((experiment) => [experiment.id, experiment])), [experiments]);
  const regressions = new Map(baseline?.regressions.map(({ id, message }) => [id, `against the baseline, ${message}`]));
  const rows = useMemo(
    () =>
      experiments.map((experiment): Row => {
        const { id, wallSeconds: seconds, gates, labels, description } = experiment;
        return {
          id,
          status: statusWord(experiment),
          seconds,
          gates,
          labels,
          remark: causes(experiment)[0] ?? regressions.get(id) ?? description,
          detail: () => <Experiment experiment={experiment} />,
        };
      }),
    [experiments],
  );
  const failures = rows
    .filter((row) => severityOf(row.status) <= severityOf('inconclusive'))
    .sort((a, b) => severityOf(a.status) - severityOf(b.status));
  // With nothing wrong, the first that has something to look at stands open.
  const listing = useListing(
    failures.length > 0 ? [] : [(experiments.find(({ figures }) => figures) ?? experiments[0])?.id],
  );
  const [matrices, moreMatrices] = usePages(
    [
      ...groupBy(
        experiments.filter(({ when = {} }) => Object.keys(when).length > 0),
        ({ experiment = '' }) => experiment,
      ),
    ],
    6,
  );
  const [benchmarks, moreBenchmarks] = usePages(
    experiments.flatMap(({ id, comparison }) => (comparison ? { id, comparison } : [])),
    20,
  );
  const fits = experiments.filter(({ sweep, error }) => sweep && !error);
  return (
    <>
      <Verdict
        status={status}
        line={verdictLine(view)}
        facts={[
          showTime(startedAt),
          record.commit && `commit ${record.commit.slice(0, 10)}${record.dirty ? ' with changes' : ''}`,
          `on ${[...new Set((record.shards ?? [record]).map(({ host }) => host.name))].slice(0, 3).join(', ')}`,
        ]}
      />
      <Warnings lines={warnings} />
      {failures.length > 0 && (
        <Section title="What went wrong">
          <Failures
            rows={failures}
            state={listing}
            explain={(id) => {
              const experiment = byId.get(id);
              return experiment && <Experiment experiment={experiment} isBrief />;
            }}
          />
        </Section>
      )}
      {baseline && (
        <Section title="Against the baseline">
          <p class="soft">{baselineTally(baseline)}</p>
          <BaselineFindings report={baseline} />
        </Section>
      )}
      <Section title="Experiments">
        <Listing rows={rows} state={listing} noun="experiments" />
      </Section>
      {matrices.length > 0 && (
        <Section title="Matrices">
          <div class="cards">
            {matrices.map(([name, cells]) => (
              <div class="card" key={name}>
                <Fold title={`${name} (${count(cells.length, 'cell')})`} isOpen={cells.length <= MOST_CELLS_OPEN}>
                  {() => <Matrix name={name} cells={cells} onOpen={listing.reveal} />}
                </Fold>
              </div>
            ))}
          </div>
          {moreMatrices}
        </Section>
      )}
      {benchmarks.length > 0 && (
        <Section title="Benchmarks">
          {benchmarks.map(({ id, comparison }) => (
            <div class="card" key={id}>
              <h3>{id}</h3>
              <Benchmark comparison={comparison} />
            </div>
          ))}
          {moreBenchmarks}
        </Section>
      )}
      {fits.length > 0 && (
        <Section title="Scaling">
          {fits.map((fit) => (
            <div class="card" key={fit.id}>
              <h3>{fit.experiment}</h3>
              <Figures figures={scalingFigures(fit, byId)} />
            </div>
          ))}
        </Section>
      )}
      <Section title="Provenance">
        <Provenance {...view} />
      </Section>
    </>
  );
}
