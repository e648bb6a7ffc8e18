import type { VNode } from 'preact';
import { groupBy } from '../../core/group.js';
import { decidingGate, judgedValue } from '../../records/results.js';
import type { ExperimentView } from '../../records/views.js';
import { statusWord } from '../../report/wording.js';
import { lookOf, Scroll, Sign, showMeasurement } from './parts.js';
import { useStored } from './stored.js';

/** The last axis runs across, and the others down. */
export function Matrix({
  name,
  cells,
  onOpen,
}: {
  name: string;
  cells: readonly ExperimentView[];
  onOpen(id: string): void;
}): VNode {
  const axes = Object.keys(cells[0].when ?? {});
  const [down, across] = [axes.slice(0, -1), axes[axes.length - 1]];
  const columns = [...new Set(cells.map(({ when }) => when?.[across]))];
  const gates = cells.flatMap((cell) => cell.gates).sort((a, b) => Number(a.passed) - Number(b.passed));
  const metrics = [
    ...new Set([...gates.map(({ metric }) => metric), ...cells.flatMap((cell) => Object.keys(cell.metrics))]),
  ];
  const [metric, setMetric] = useStored(`matrix ${name}`, metrics[0]);
  return (
    <>
      {metrics.length > 0 && (
        <label class="controls">
          Show
          <select value={metric} onChange={(event) => setMetric(event.currentTarget.value)}>
            {metrics.map((each) => (
              <option key={each}>{each}</option>
            ))}
          </select>
        </label>
      )}
      <Scroll>
        <table class="matrix">
          <thead>
            <tr>
              {down.map((axis) => (
                <th key={axis}>{axis}</th>
              ))}
              {columns.map((column) => (
                <th key={column} scope="col">
                  <span class="soft">{across}</span> {column}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {Array.from(
              groupBy(cells, ({ when }) => JSON.stringify(down.map((axis) => when?.[axis]))),
              ([key, row]) => {
                const byColumn = new Map(row.map((cell) => [cell.when?.[across], cell]));
                return (
                  <tr key={key}>
                    {down.map((axis) => (
                      <th key={axis} scope="row">
                        {row[0].when?.[axis]}
                      </th>
                    ))}
                    {columns.map((column) => {
                      const cell = byColumn.get(column);
                      if (!cell)
                        return (
                          <td key={column} class="soft">
                            excluded
                          </td>
                        );
                      const [status, value] = [statusWord(cell), judgedValue(cell, metric)];
                      return (
                        <td key={column}>
                          <button
                            type="button"
                            class={lookOf(status)[1]}
                            title={`${cell.id}: ${status}`}
                            onClick={() => onOpen(cell.id)}
                          >
                            <Sign status={status} />{' '}
                            {value === undefined
                              ? (cell.error?.class ?? status)
                              : showMeasurement(value, decidingGate(cell, metric)?.floor)}
                          </button>
                        </td>
                      );
                    })}
                  </tr>
                );
              },
            )}
          </tbody>
        </table>
      </Scroll>
    </>
  );
}
