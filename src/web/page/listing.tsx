// A table of experiments or entries, to sort, filter and open.
import { type ComponentChildren, Fragment, type VNode } from 'preact';
import { useEffect, useMemo } from 'preact/hooks';
import type { Check } from '../../core/gate.js';
import { groupBy } from '../../core/group.js';
import { formatSeconds } from '../../report/wording.js';
import { FilterBox, matcherOf } from './filter.js';
import { Status, severityOf, usePages } from './parts.js';
import { useStored } from './stored.js';

export interface Row {
  id: string;
  status: string;
  seconds?: number;
  gates: readonly Check[];
  remark?: string;
  labels?: string[];
  detail(): ComponentChildren;
}

const byName = new Intl.Collator('en', { numeric: true }).compare;
const failedGates = ({ gates }: Row): number => gates.filter(({ passed }) => !passed).length;

const ORDERS = {
  Status: (a: Row, b: Row) => severityOf(a.status) - severityOf(b.status),
  Name: (a: Row, b: Row) => byName(a.id, b.id),
  Gates: (a: Row, b: Row) => failedGates(a) - failedGates(b) || a.gates.length - b.gates.length,
  Time: (a: Row, b: Row) => (a.seconds ?? 0) - (b.seconds ?? 0),
};
type Column = keyof typeof ORDERS;

export interface Choice {
  text: string;
  status?: string;
  order: Column;
  isReversed: boolean;
  open: string[];
  /** The row that the keyboard's focus was sent to. */
  revealed?: { id: string };
}

export interface ListingState {
  choice: Choice;
  change(part: Partial<Choice>): void;
  /** Shows one row alone and open. */
  reveal(id: string): void;
}

export function useListing(open: string[] = []): ListingState {
  const [choice, setChoice] = useStored<Choice>('listing', { text: '', order: 'Status', isReversed: false, open });
  const change = (part: Partial<Choice>): void => setChoice({ ...choice, revealed: undefined, ...part });
  return { choice, change, reveal: (id) => change({ text: id, status: undefined, open: [id], revealed: { id } }) };
}

export function Listing({
  rows,
  state: { choice, change },
  noun,
}: {
  rows: readonly Row[];
  state: ListingState;
  noun: string;
}): VNode {
  const { text, status, order, isReversed, open, revealed } = choice;
  const matching = useMemo(() => {
    const matches = matcherOf(text);
    const found = rows.filter(
      (row) => (!status || row.status === status) && matches([row.id, row.remark, ...(row.labels ?? [])]),
    );
    // An exact name comes first, since it may be the start of thousands of others.
    return found.sort(
      (a, b) => Number(b.id === text) - Number(a.id === text) || (isReversed ? -1 : 1) * ORDERS[order](a, b),
    );
  }, [rows, text, status, order, isReversed]);
  const [shown, more] = usePages(matching, 50);
  useEffect(() => {
    const button = revealed && document.querySelector<HTMLElement>('.listing tbody button');
    button?.focus({ preventScroll: true });
    button?.closest('section')?.scrollIntoView();
  }, [revealed]);
  const counts = [...groupBy(rows, (row) => row.status)].sort(([a], [b]) => severityOf(a) - severityOf(b));
  return (
    <>
      <div class="controls">
        <FilterBox noun={noun} by="name, label or cause" text={text} onChange={(typed) => change({ text: typed })} />
        {counts.map(([own, members]) => (
          <button
            type="button"
            key={own}
            aria-pressed={status === own}
            onClick={() => change({ status: status === own ? undefined : own })}
          >
            <Status status={own} word={`${members.length} ${own}`} />
          </button>
        ))}
        <span class="soft" role="status">
          {matching.length < rows.length && `${matching.length} of ${rows.length}`}
        </span>
      </div>
      <div class="card flush">
        <table class="listing">
          <thead>
            <tr>
              {(Object.keys(ORDERS) as Column[]).map((column) => (
                <th
                  key={column}
                  class={column.toLowerCase()}
                  aria-sort={order === column ? (isReversed ? 'descending' : 'ascending') : undefined}
                >
                  <button
                    type="button"
                    onClick={() => change({ order: column, isReversed: order === column && !isReversed })}
                  >
                    {column}
                  </button>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {shown.map((row) => {
              const { id, gates, seconds, remark } = row;
              const isOpen = open.includes(id);
              return (
                <Fragment key={id}>
                  <tr>
                    <td>
                      <Status status={row.status} />
                    </td>
                    <th scope="row">
                      <button
                        type="button"
                        aria-expanded={isOpen}
                        onClick={() => change({ open: isOpen ? open.filter((each) => each !== id) : [...open, id] })}
                      >
                        {id}
                      </button>
                      {!isOpen && remark && <small>{remark}</small>}
                    </th>
                    <td class="number">
                      {gates.length > 0 && `${gates.length - failedGates(row)} of ${gates.length}`}
                    </td>
                    <td class="number">{seconds !== undefined && formatSeconds(seconds)}</td>
                  </tr>
                  {isOpen && (
                    <tr class="detail">
                      <td colSpan={4}>{row.detail()}</td>
                    </tr>
                  )}
                </Fragment>
              );
            })}
          </tbody>
        </table>
        {more}
      </div>
    </>
  );
}

/** The first failures, each with what explains it. */
export function Failures({
  rows,
  state,
  explain,
}: {
  rows: readonly Row[];
  state: ListingState;
  explain(id: string): ComponentChildren;
}): VNode {
  const [shown, more] = usePages(rows, 5);
  return (
    <>
      {shown.map(({ id, status }) => (
        <article class="card edge bad" key={id}>
          <h3>
            <Status status={status} />{' '}
            <button type="button" class="link" onClick={() => state.reveal(id)}>
              {id}
            </button>
          </h3>
          {explain(id)}
        </article>
      ))}
      {more}
    </>
  );
}
