// The script of a report file.
import type { View } from '../../records/views.js';
import { History } from './history.js';
import { mount } from './mount.js';
import { Night } from './night.js';
import { Run } from './run.js';

const view: View = JSON.parse(document.getElementById('view')?.textContent ?? '');

mount(
  <main>
    {view.kind === 'run' && <Run view={view} />}
    {view.kind === 'night' && <Night view={view} />}
    {view.kind === 'history' && (
      <History view={view} linkTo={(night) => `./${encodeURIComponent(night)}/report.html`} />
    )}
  </main>,
);
