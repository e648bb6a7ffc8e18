import type { ComponentChildren, VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { entryId, type NightEntry, tierStatus, WHOLE_TIER } from '../../records/night.js';
import type { NightView } from '../../records/views.js';
import { trendSections } from '../../report/history.js';
import { nightFacts, nightWarnings, tierRow } from '../../report/night.js';
import { formatSeconds } from '../../report/wording.js';
import { Experiment, FileLink, MetricList } from './experiment.js';
import { Gates } from './gates.js';
import { Failures, Listing, type Row, useListing } from './listing.js';
import { Facts, Findings, Log, Section, Status, showTime, TableCard, Verdict, Warnings } from './parts.js';

function Entry({ entry: { message, log, logTail, checks = [], metrics = {} } }: { entry: NightEntry }): VNode {
  return (
    <div class="experiment">
      {message && <p class="cause">{message}</p>}
      <Gates gates={checks} />
      <Log name={log} text={logTail} />
      <MetricList metrics={metrics} />
      {log && !logTail && <p class="soft">Its log is {log}</p>}
    </div>
  );
}

function rowsOf({ tiers, runs }: NightView): (Row & { explain(): ComponentChildren; counts: boolean })[] {
  return tiers.flatMap(({ name: tier, whole, entries, isReportOnly }) => {
    const experiments = new Map(
      Object.hasOwn(runs, tier) ? runs[tier].experiments.map((experiment) => [experiment.id, experiment]) : [],
    );
    return [whole, ...entries]
      .filter((entry) => entry.name !== WHOLE_TIER || entry.status !== 'passed' || entry.checks)
      .map((entry) => {
        const { name, status, seconds, checks: gates = [], message: remark } = entry;
        const experiment = experiments.get(name);
        const show = (isBrief: boolean): VNode =>
          experiment ? (
            <FileLink.Provider value={undefined}>
              <Experiment experiment={experiment} isBrief={isBrief} />
            </FileLink.Provider>
          ) : (
            <Entry entry={entry} />
          );
        return {
          id: entryId(tier, name),
          status,
          seconds,
          gates,
          remark,
          counts: !isReportOnly,
          detail: () => show(false),
          explain: () => show(true),
        };
      });
  });
}

export function Night({ view }: { view: NightView }): VNode {
  const { status, headline, project, branch, commit, subject, startedAt, wallSeconds, host, trends, tiers } = view;
  const rows = useMemo(() => rowsOf(view), [view]);
  const listing = useListing();
  const failures = rows.filter((row) => row.status === 'failed' && row.counts);
  const findings = trends ? trendSections(trends) : [];
  return (
    <>
      <Verdict
        status={status}
        line={headline}
        facts={[
          project,
          showTime(startedAt),
          formatSeconds(wallSeconds),
          commit && `${branch ?? 'commit'} ${commit.slice(0, 10)}: ${subject}`,
          `on ${host.name}`,
        ]}
      />
      <Warnings lines={nightWarnings(view)} />
      {failures.length > 0 && (
        <Section title="What went wrong">
          <Failures
            rows={failures}
            state={listing}
            explain={(id) => failures.find((row) => row.id === id)?.explain()}
          />
        </Section>
      )}
      {findings.length > 0 && (
        <Section title="Beside earlier nights">
          {findings.map((section) => (
            <Findings key={section.heading} {...section} />
          ))}
        </Section>
      )}
      <Section title="Tiers">
        <TableCard>
          <thead>
            <tr>
              <th>Tier</th>
              <th>Status</th>
              <th class="number">Time</th>
              <th>Entries</th>
            </tr>
          </thead>
          <tbody>
            {tiers.map((tier) => {
              const [name, word, time, remark] = tierRow(tier);
              return (
                <tr key={name}>
                  <th scope="row">{name}</th>
                  <td>
                    <Status status={tierStatus(tier)} word={word} />
                  </td>
                  <td class="number">{time}</td>
                  <td>
                    {remark}
                    {tier.files?.map((file) => (
                      <small key={file}>{file}</small>
                    ))}
                  </td>
                </tr>
              );
            })}
          </tbody>
        </TableCard>
      </Section>
      <Section title="Entries">
        <Listing rows={rows} state={listing} noun="entries" />
      </Section>
      <Section title="Provenance">
        <div class="card">
          <Facts facts={nightFacts(view)} />
        </div>
      </Section>
    </>
  );
}
