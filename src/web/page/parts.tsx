// The small pieces that every view uses.
import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { formatValue } from '../../core/gate.js';
import type { Measurement } from '../../core/metric.js';

/** Each status has a sign and its word, so that colour is never all that tells them apart. */
const LOOKS: Record<string, [sign: string, tone: string]> = {
  passed: ['✓', 'good'],
  failed: ['✕', 'bad'],
  error: ['!', 'bad'],
  'not run': ['∅', 'bad'],
  inconclusive: ['?', 'warn'],
  known: ['~', 'warn'],
  running: ['▸', 'busy'],
  skipped: ['–', 'idle'],
  waiting: ['·', 'idle'],
};

export function lookOf(status: string): [sign: string, tone: string] {
  return Object.hasOwn(LOOKS, status) ? LOOKS[status] : ['·', 'idle'];
}

/** The worst comes first. */
export function severityOf(status: string): number {
  return ['error', 'failed', 'not run', 'inconclusive', 'running', 'known', 'skipped', 'waiting', 'passed'].indexOf(
    status,
  );
}

export function Sign({ status }: { status: string }): VNode {
  const [sign, tone] = lookOf(status);
  return (
    <span class={`sign ${tone}`} role="img" aria-label={status}>
      {sign}
    </span>
  );
}

export function Status({ status, word = status }: { status: string; word?: string }): VNode {
  const [sign, tone] = lookOf(status);
  return (
    <span class={`status ${tone}`}>
      <span class={`sign ${tone}`} aria-hidden="true">
        {sign}
      </span>
      {word}
    </span>
  );
}

/** `line` is as the terminal prints it, such as `FAILED: 3 passed, 1 failed`. */
export function Verdict({
  status,
  line,
  facts,
}: {
  status: string;
  line: string;
  facts: (string | false | undefined | null)[];
}): VNode {
  const [word, ...rest] = line.split(': ');
  const [sign, tone] = lookOf(status);
  return (
    <header class={`verdict ${tone}`}>
      <span class={`sign ${tone}`} aria-hidden="true">
        {sign}
      </span>
      <div>
        <h1>
          <strong>{word}</strong> {rest.join(': ')}
        </h1>
        <p>{facts.filter(Boolean).join('  ·  ')}</p>
      </div>
    </header>
  );
}

export function Section({ title, children }: { title: string; children: ComponentChildren }): VNode {
  return (
    <section>
      <h2>{title}</h2>
      {children}
    </section>
  );
}

/** Its content is only built once it is opened. */
export function Fold({
  title,
  isOpen = false,
  children,
}: {
  title: string;
  isOpen?: boolean;
  children: () => ComponentChildren;
}): VNode {
  const [open, setOpen] = useState(isOpen);
  return (
    <details open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{title}</summary>
      {open && children()}
    </details>
  );
}

/** Wide content scrolls in here, where the keyboard can reach it. */
export function Scroll({ children }: { children: ComponentChildren }): VNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it may scroll
    <div class="scroll" tabIndex={0}>
      {children}
    </div>
  );
}

/** The children are the table's head and body. `more` is the button of `usePages`. */
export function TableCard({ more, children }: { more?: ComponentChildren; children: ComponentChildren }): VNode {
  return (
    <div class="card flush">
      <Scroll>
        <table>{children}</table>
      </Scroll>
      {more}
    </div>
  );
}

export function Log({ name, text }: { name?: string; text?: string }): VNode | null {
  return text ? (
    <div class="log">
      {name && <p>{name}</p>}
      <Scroll>
        <pre>{text}</pre>
      </Scroll>
    </div>
  ) : null;
}

export function Facts({ facts }: { facts: Record<string, ComponentChildren> }): VNode {
  return (
    <dl class="facts">
      {Object.entries(facts).map(
        ([name, value]) =>
          value !== undefined &&
          value !== null && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

export function Warnings({ lines }: { lines: readonly string[] }): VNode {
  return (
    <>
      {lines.map((line) => (
        <p class="notice" key={line}>
          <Status status="inconclusive" word="Warning" /> {line}
        </p>
      ))}
    </>
  );
}

/** The first of a long list, and a button for more. */
export function usePages<Item>(items: readonly Item[], size: number): [readonly Item[], VNode | false] {
  const [shown, setShown] = useState(size);
  const left = items.length - shown;
  return [
    items.slice(0, shown),
    left > 0 && (
      <button type="button" class="more" onClick={() => setShown(shown + 4 * size)}>
        Show more ({left} left)
      </button>
    ),
  ];
}

export function Findings({ heading, lines }: { heading: string; lines: readonly string[] }): VNode {
  const [shown, more] = usePages(lines, 12);
  const status = /^(New|Regress)/.test(heading)
    ? 'failed'
    : /^(Fixed)/.test(heading)
      ? 'passed'
      : /^(Contin|Flaky|Slower|Drift)/.test(heading)
        ? 'known'
        : 'waiting';
  return (
    <div class={`card edge ${lookOf(status)[1]}`}>
      <h3>
        {heading} <small>{lines.length}</small>
      </h3>
      <ul>
        {shown.map((line) => (
          <li key={line}>{line}</li>
        ))}
      </ul>
      {more}
    </div>
  );
}

export function showMeasurement(value: Measurement | undefined, floor?: number): string {
  return typeof value === 'number' ? formatValue(value, floor) : value ? 'unavailable' : 'not reported';
}

export function showTime(iso: string): string {
  return `${iso.slice(0, 10)} ${iso.slice(11, 16)} UTC`;
}
