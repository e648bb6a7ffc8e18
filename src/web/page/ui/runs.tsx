// Earlier runs, and two of them side by side.
import type { VNode } from 'preact';
import { formatValue } from '../../../core/gate.js';
import { baselineTally } from '../../../report/baseline.js';
import type { Comparison, RunEntry } from '../../protocol.js';
import { Section, Status, showMeasurement, showTime, TableCard, usePages, Verdict } from '../parts.js';
import { BaselineFindings } from '../run.js';
import { useStored } from '../stored.js';
import { Answered } from './answered.js';
import { address, route, useAnswer } from './api.js';

function RunTable({ runs }: { runs: RunEntry[] }): VNode {
  const [picked, setPicked] = useStored<string[]>('compared', []);
  const [shown, more] = usePages(runs, 50);
  const [later, earlier] = runs.filter(({ name }) => picked.includes(name));
  if (runs.length === 0) return <p class="notice">There are no runs yet.</p>;
  return (
    <>
      <div class="controls">
        {earlier ? (
          <a class="button primary" href={route('compare', earlier.name, later.name)}>
            Compare the two
          </a>
        ) : (
          <span class="soft">Tick two runs to compare them.</span>
        )}
      </div>
      <TableCard more={more}>
        <thead>
          <tr>
            <th>Compare</th>
            <th>Run</th>
            <th>Started</th>
            <th>Verdict</th>
          </tr>
        </thead>
        <tbody>
          {shown.map(({ name, status, startedAt, line }) => (
            <tr key={name}>
              <td>
                <input
                  type="checkbox"
                  aria-label={`Compare ${name}`}
                  checked={picked.includes(name)}
                  disabled={status === 'running'}
                  onChange={(event) =>
                    setPicked(
                      event.currentTarget.checked
                        ? [...picked.slice(-1), name]
                        : picked.filter((each) => each !== name),
                    )
                  }
                />
              </td>
              <th scope="row" class="tight">
                <a href={route('run', name)}>{name}</a>
              </th>
              <td class="tight">{showTime(startedAt)}</td>
              <td>
                <Status status={status} word={line} />
              </td>
            </tr>
          ))}
        </tbody>
      </TableCard>
    </>
  );
}

/** `version` changes when the list may have. */
export function Runs({ version }: { version: string }): VNode {
  return (
    <>
      <h1>Runs</h1>
      <Answered answer={useAnswer<RunEntry[]>(address('runs', { version }))}>
        {(runs) => <RunTable runs={runs} />}
      </Answered>
    </>
  );
}

function Differences({ comparison: { report, rows }, later }: { comparison: Comparison; later: string }): VNode {
  const status = report.regressions.length > 0 ? 'failed' : 'passed';
  const worse = new Set(report.regressions.map(({ id, metric }) => `${id} ${metric}`));
  const weight = ({ id, metric, before, after }: Comparison['rows'][number]): number =>
    2 * Number(worse.has(`${id} ${metric}`)) + Number(before !== after);
  const [shown, more] = usePages(
    rows.toSorted((a, b) => weight(b) - weight(a)),
    50,
  );
  return (
    <>
      <Verdict
        status={status}
        line={`${status.toUpperCase()}: ${baselineTally(report)}`}
        facts={[`The later run is ${later}`]}
      />
      <Section title="Differences">
        <BaselineFindings report={report} />
      </Section>
      <Section title="Gated metrics">
        <TableCard more={more}>
          <thead>
            <tr>
              <th>Experiment</th>
              <th>Metric</th>
              <th class="number">Before</th>
              <th class="number">After</th>
              <th>Change</th>
            </tr>
          </thead>
          <tbody>
            {shown.map(({ id, metric, before, after }) => {
              const change = Number(after) - Number(before);
              const text = change ? `${change > 0 ? '+' : '−'}${formatValue(Math.abs(change))}` : '';
              return (
                <tr key={`${id} ${metric}`}>
                  <th scope="row">{id}</th>
                  <td>{metric}</td>
                  <td class="number">{showMeasurement(before, after)}</td>
                  <td class="number">{showMeasurement(after, before)}</td>
                  <td>{worse.has(`${id} ${metric}`) ? <Status status="failed" word={`${text} worse`} /> : text}</td>
                </tr>
              );
            })}
          </tbody>
        </TableCard>
      </Section>
    </>
  );
}

export function Compared({ earlier, later }: { earlier: string; later: string }): VNode {
  return (
    <Answered answer={useAnswer<Comparison>(address('compare', { earlier, later }))}>
      {(comparison) => <Differences comparison={comparison} later={later} />}
    </Answered>
  );
}
