import { createContext, type VNode } from 'preact';
import { useContext } from 'preact/hooks';
import type { Metrics } from '../../core/metric.js';
import type { ExperimentView } from '../../records/views.js';
import { causes } from '../../report/wording.js';
import { Figures } from './chart.js';
import { Benchmark, Gates } from './gates.js';
import { Facts, Fold, Log, showMeasurement } from './parts.js';
import { Timeline } from './profile.js';

/** Where a server can show the files of a run, the address of one. */
export const FileLink = createContext<((path: string) => string) | undefined>(undefined);

export function MetricList({ metrics }: { metrics: Metrics }): VNode | null {
  const entries = Object.entries(metrics).map(([name, value]) => [
    name,
    typeof value === 'number' ? (
      showMeasurement(value)
    ) : (
      <span class="soft" key={name}>
        unavailable: {value.unavailable}
      </span>
    ),
  ]);
  return entries.length > 0 ? (
    <Fold title={`All metrics (${entries.length})`}>{() => <Facts facts={Object.fromEntries(entries)} />}</Fold>
  ) : null;
}

/** `isBrief` leaves out all but what explains a failure. */
export function Experiment({ experiment, isBrief }: { experiment: ExperimentView; isBrief?: boolean }): VNode {
  const {
    id,
    description,
    gates,
    seeds,
    error,
    comparison,
    figures = [],
    lacksFigures,
    metrics,
    stages,
    seed,
    labels = [],
    declaredAt,
  } = experiment;
  const linkTo = useContext(FileLink);
  const versions = stages.flatMap(({ name, identity = {}, downloads = [], revealed }) => [
    ...Object.entries(identity).map(([fact, value]) => [`${name.split('/').at(-1)}: ${fact}`, value]),
    ...downloads.map(({ url, sha256 }) => [url, sha256]),
    ...(revealed ? [[`${name}: saw the truth`, revealed.join(', ')]] : []),
  ]);
  return (
    <div class="experiment">
      {description && <p class="soft">{description}</p>}
      {causes({ ...experiment, gates: [], comparison: undefined }).map((cause) => (
        <p class="cause" key={cause}>
          {cause}
        </p>
      ))}
      <Log name={error?.log} text={error?.logTail} />
      <Gates
        gates={
          isBrief ? gates.filter(({ metric }) => gates.some((gate) => gate.metric === metric && !gate.passed)) : gates
        }
        seeds={seeds}
      />
      {comparison && <Benchmark comparison={comparison} />}
      {figures.length > 0 && <Figures figures={figures} />}
      {lacksFigures && (
        <p class="soft">Its figures did not fit. To see them, run: truthgate report RUN --figures {id}</p>
      )}
      {!isBrief && (
        <>
          <MetricList metrics={metrics} />
          {stages.length > 0 && <Fold title="Timeline">{() => <Timeline experiment={experiment} />}</Fold>}
          <Fold title="Provenance">
            {() => (
              <Facts
                facts={{
                  'Declared at': declaredAt,
                  Seed: seeds ? `${seed} to ${seed + seeds.length - 1}` : seed,
                  Labels: labels.join(', ') || undefined,
                  ...Object.fromEntries(versions),
                }}
              />
            )}
          </Fold>
          {linkTo && <a href={linkTo(id)}>Its files</a>}
        </>
      )}
    </div>
  );
}
