// Choosing experiments, and watching them run.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { count } from '../../../core/words.js';
import { formatSeconds } from '../../../report/wording.js';
import type { Launch, LauncherState, Listed, Refusal, RunEntry } from '../../protocol.js';
import { FilterBox, matcherOf } from '../filter.js';
import { Section, Status, TableCard, usePages } from '../parts.js';
import { useStored } from '../stored.js';
import { Answered, Refused } from './answered.js';
import { address, ask, route, useAnswer } from './api.js';

export function isBusy(state: LauncherState | undefined): boolean {
  return state?.phase === 'running' || state?.phase === 'stopping';
}

function Progress({ state }: { state: LauncherState }): VNode | null {
  const { phase, name = '', done, total, running, finished, verdict, refusal } = state;
  if (phase === 'idle') return null;
  if (refusal) return <Refused refusal={refusal} />;
  return (
    <div class="card progress">
      <div class="controls">
        <h2 aria-live="polite">
          {verdict ? (
            <Status status={verdict.status} word={verdict.line} />
          ) : (
            <Status
              status="running"
              word={phase === 'stopping' ? 'Stopping' : `Running: ${done}${total ? ` of ${total}` : ''} done`}
            />
          )}
        </h2>
        {verdict ? (
          <a class="button primary" href={route('run', name)}>
            Open the report
          </a>
        ) : (
          <button type="button" disabled={phase === 'stopping'} onClick={() => ask(address('cancel'), {})}>
            Cancel
          </button>
        )}
      </div>
      {!verdict && <progress max={total} value={total ? done : undefined} aria-label="Trials done" />}
      <ul>
        {running.map(({ id, stage, seconds }) => (
          <li key={id}>
            <Status status="running" /> <b>{id}</b> {stage}{' '}
            <span class="soft">{formatSeconds(Math.floor(seconds))}</span>
          </li>
        ))}
        {finished.map(({ id, status, seconds }) => (
          <li key={id}>
            <Status status={status} /> {id} <span class="soft">{formatSeconds(seconds)}</span>
          </li>
        ))}
      </ul>
    </div>
  );
}

function Chooser({ experiments, state }: { experiments: Listed[]; state?: LauncherState }): VNode {
  const [picked, setPicked] = useStored<string[]>('selection', []);
  const [text, setText] = useStored('filter', '');
  const [options, setOptions] = useStored<Omit<Launch, 'ids'>>('options', { jobs: 1 });
  const [refusal, setRefusal] = useState<Refusal>();
  const runs = useAnswer<RunEntry[]>(address('runs', { after: isBusy(state) ? '' : (state?.name ?? '') })).value ?? [];
  const selection = new Set(picked);
  const chosen = experiments.filter(({ id }) => selection.has(id)).map(({ id }) => id);
  const matches = matcherOf(text);
  const matching = experiments.filter(({ id, labels, description }) => matches([id, description, ...labels]));
  const [shown, more] = usePages(matching, 100);
  const pick = (some: readonly Listed[], isOn: boolean): void => {
    for (const { id } of some) selection[isOn ? 'add' : 'delete'](id);
    setPicked([...selection]);
  };
  const launch = async (): Promise<void> =>
    setRefusal(
      (await ask(address('launch'), { ...options, ids: chosen.length < experiments.length ? chosen : undefined }))
        .refusal,
    );
  return (
    <Section title="Experiments">
      <div class="controls">
        <FilterBox noun="experiments" by="name or label" text={text} onChange={setText} />
        <label>
          Jobs{' '}
          <input
            type="number"
            min={1}
            value={options.jobs}
            onInput={(event) => setOptions({ ...options, jobs: Number(event.currentTarget.value) })}
          />
        </label>
        <label>
          Baseline{' '}
          <select
            value={options.baseline ?? ''}
            onChange={(event) => setOptions({ ...options, baseline: event.currentTarget.value || undefined })}
          >
            <option value="">none</option>
            {runs
              .filter(({ status }) => status !== 'running')
              .map(({ name }) => (
                <option key={name}>{name}</option>
              ))}
          </select>
        </label>
        <button type="button" class="primary" disabled={chosen.length === 0 || isBusy(state)} onClick={launch}>
          Run {count(chosen.length, 'experiment')}
        </button>
      </div>
      {refusal && <Refused refusal={refusal} />}
      <TableCard more={more}>
        <thead>
          <tr>
            <th>
              <label>
                <input
                  type="checkbox"
                  checked={matching.length > 0 && matching.every(({ id }) => selection.has(id))}
                  onChange={(event) => pick(matching, event.currentTarget.checked)}
                />{' '}
                All {matching.length}
              </label>
            </th>
            <th>Labels</th>
            <th class="number">Gates</th>
            <th>Description</th>
          </tr>
        </thead>
        <tbody>
          {shown.map((experiment) => {
            const { id, labels, gates, description } = experiment;
            return (
              <tr key={id}>
                <th scope="row">
                  <label>
                    <input
                      type="checkbox"
                      checked={selection.has(id)}
                      onChange={(event) => pick([experiment], event.currentTarget.checked)}
                    />{' '}
                    {id}
                  </label>
                </th>
                <td>
                  {labels.map((label) => (
                    <span class="tag" key={label}>
                      {label}
                    </span>
                  ))}
                </td>
                <td class="number">{gates.length}</td>
                <td class="soft">{description}</td>
              </tr>
            );
          })}
        </tbody>
      </TableCard>
    </Section>
  );
}

export function Launcher({ state }: { state?: LauncherState }): VNode {
  const catalogue = useAnswer<{ experiments: Listed[] }>(address('catalogue'));
  return (
    <>
      <h1>Run experiments</h1>
      {state && <Progress state={state} />}
      <Answered answer={catalogue}>{({ experiments }) => <Chooser experiments={experiments} state={state} />}</Answered>
    </>
  );
}
