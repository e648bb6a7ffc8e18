// The script of the local page.
import type { VNode } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import type { HistoryView, NightView, RunView } from '../../records/views.js';
import type { LauncherState } from '../protocol.js';
import { FileLink } from './experiment.js';
import { History } from './history.js';
import { mount } from './mount.js';
import { Night } from './night.js';
import { Status } from './parts.js';
import { Run } from './run.js';
import { PageKey } from './stored.js';
import { Answered, Refused } from './ui/answered.js';
import { address, route, useAnswer } from './ui/api.js';
import { Files } from './ui/files.js';
import { isBusy, Launcher } from './ui/launch.js';
import { Compared, Runs } from './ui/runs.js';

const POLL_MS = 400;
const TABS = [
  { title: 'Run', page: '', pages: [''] },
  { title: 'Runs', page: 'runs', pages: ['runs', 'run', 'compare', 'files'] },
  { title: 'History', page: 'history', pages: ['history', 'night'] },
];

function Report({ shelf, name }: { shelf: 'run' | 'night'; name: string }): VNode {
  return (
    <FileLink.Provider value={(path) => route('files', shelf, name, ...path.split('/'))}>
      <p class="controls">
        <span class="soft">{name}</span> <a href={route('files', shelf, name)}>Browse its files</a>
      </p>
      <Answered answer={useAnswer<RunView | NightView>(address(shelf, { name }))}>
        {(view) => (view.kind === 'run' ? <Run view={view} /> : <Night view={view} />)}
      </Answered>
    </FileLink.Provider>
  );
}

function Nights(): VNode {
  return (
    <Answered answer={useAnswer<HistoryView>(address('history'))}>
      {(view) => <History view={view} linkTo={(night) => route('night', night)} />}
    </Answered>
  );
}

function Page({ parts: [page, ...rest], state }: { parts: string[]; state?: LauncherState }): VNode {
  if (page === 'runs') return <Runs version={`${state?.name} ${state?.phase}`} />;
  if (page === 'run' || page === 'night') return <Report shelf={page} name={rest[0]} />;
  if (page === 'compare') return <Compared earlier={rest[0]} later={rest[1]} />;
  if (page === 'files')
    return <Files shelf={rest[0] === 'night' ? 'night' : 'run'} name={rest[1]} path={rest.slice(2)} />;
  return page === 'history' ? <Nights /> : <Launcher state={state} />;
}

function App(): VNode {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => window.addEventListener('hashchange', () => setHash(location.hash)), []);
  const { value: state, refusal } = useAnswer<LauncherState>(address('launcher'), POLL_MS);
  const parts = hash
    .slice(2)
    .split('/')
    .map((part) => new URLSearchParams(`part=${part}`).get('part') ?? '');
  // Only the launcher follows every poll; a report of thousands of rows would be rebuilt each time.
  const page = useMemo(() => <Page key={hash} parts={parts} state={state} />, [hash, parts[0] ? state?.phase : state]);
  return (
    <>
      <nav aria-label="Pages">
        <b>truthgate</b>
        {TABS.map(({ title, page: own, pages }) => (
          <a key={own} href={route(own)} aria-current={pages.includes(parts[0]) ? 'page' : undefined}>
            {title}
          </a>
        ))}
        {isBusy(state) && (
          <a class="busy-link" href={route('')}>
            <Status status="running" word={`${state?.done} done`} />
          </a>
        )}
      </nav>
      <main>
        {refusal && <Refused refusal={refusal} />}
        <PageKey.Provider value={parts.join('/')}>{page}</PageKey.Provider>
      </main>
    </>
  );
}

mount(<App />);
