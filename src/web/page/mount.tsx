import { render, type VNode } from 'preact';

/** Takes the place of the plain text that a page shows without scripts. */
export function mount(app: VNode): void {
  const root = document.getElementById('root') as HTMLElement;
  root.replaceChildren();
  render(app, root);
}
