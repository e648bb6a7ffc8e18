// Values drawn against their floors.
import { scaleLinear } from 'd3-scale';
import type { VNode } from 'preact';
import { type Check, describeSeeds, formatValue, gateName } from '../../core/gate.js';
import { groupBy } from '../../core/group.js';
import type { Comparison } from '../../records/comparison.js';
import type { ExperimentResult } from '../../records/results.js';
import { comparisonLine, sideLines } from '../../report/comparison.js';
import { Scroll, Sign, Status, showMeasurement } from './parts.js';

const WIDTH = 170;
const MIDDLE = 13;

interface GaugeProps {
  floors: readonly Pick<Check, 'sense' | 'floor'>[];
  value?: number;
  passed: boolean;
  /** Other readings, such as each seed's. */
  ticks?: number[];
  interval?: number[];
}

/** The side that fails is hatched. A margin of under a tenth of the floor is drawn as small as it is. */
function Gauge({ floors, value, passed, ticks = [], interval = [] }: GaugeProps): VNode | null {
  const limits = floors.flatMap(({ floor }) => floor ?? []);
  if (limits.length === 0) return null;
  const all = [...limits, value ?? limits[0], ...ticks, ...interval];
  const [least, most] = [Math.min(...all), Math.max(...all)];
  const pad = Math.max(0.3 * (most - least), 0.02 * Math.abs(limits[0])) || 1;
  const x = scaleLinear([least - pad, most + pad], [0, WIDTH]);
  return (
    <svg class="gauge" viewBox={`0 0 ${WIDTH} 26`} aria-hidden="true">
      <rect class="track" y={MIDDLE - 5} width={WIDTH} height={10} rx={2} />
      {floors.map(({ sense, floor = 0 }) => {
        const [from, to] = sense === 'min' ? [0, x(floor)] : sense === 'max' ? [x(floor), WIDTH] : [0, 0];
        const hatching = Array.from(
          { length: Math.floor((to - from) / 6) },
          (_, stroke) => `M${from + 6 * stroke} ${MIDDLE + 5}l6 -10`,
        );
        return (
          <g key={sense}>
            <rect class="forbidden" x={from} y={MIDDLE - 5} width={to - from} height={10} />
            <path class="hatch" d={hatching.join('')} />
            <line class="floor" x1={x(floor)} x2={x(floor)} y1={2} y2={24} />
          </g>
        );
      })}
      <path class="ticks" d={ticks.map((tick) => `M${x(tick)} 5v16`).join('')} />
      {interval.length > 0 && <path class="interval" d={`M${x(interval[0])} 7v12m0 -6H${x(interval[1])}m0 -6v12`} />}
      {value !== undefined &&
        (passed ? (
          <circle class="point good" cx={x(value)} cy={MIDDLE} r={5} />
        ) : (
          <path class="point bad" d={`M${x(value)} 6l7 7l-7 7l-7 -7z`} />
        ))}
    </svg>
  );
}

function marginText({ value, floor, sense, passed }: Check): string {
  if (typeof value !== 'number') return value?.unavailable ?? '';
  if (floor === undefined) return '';
  const margin = formatValue(Number(Math.abs(value - floor).toPrecision(3)));
  return value === floor
    ? 'on the floor'
    : passed
      ? `${margin} to spare`
      : `${margin} ${(sense ?? (value < floor ? 'min' : 'max')) === 'min' ? 'short' : 'over'}`;
}

/** The side that fails, or else the nearer. */
function decisive(sides: readonly Check[]): Check {
  const distance = ({ passed, value, floor }: Check): number => (passed ? Math.abs(Number(value) - Number(floor)) : -1);
  return sides.toSorted((a, b) => distance(a) - distance(b))[0];
}

export function Gates({
  gates,
  seeds = [],
}: {
  gates: readonly Check[];
  seeds?: ExperimentResult['seeds'];
}): VNode | null {
  if (gates.length === 0) return null;
  return (
    <Scroll>
      <table class="gates">
        <thead>
          <tr>
            <th>Gate</th>
            <th class="number">Value</th>
            <th>Against its floor</th>
            <th>Floor</th>
            <th>Margin</th>
            <th>Because</th>
          </tr>
        </thead>
        <tbody>
          {Array.from(groupBy(gates, gateName), ([name, sides]) => {
            const gate = decisive(sides);
            const { metric, value, floor, passed } = gate;
            const ticks = seeds.map(({ metrics }) => metrics[metric]).filter((each) => typeof each === 'number');
            return (
              <tr key={name}>
                <th scope="row">
                  <Sign status={passed ? 'passed' : 'failed'} /> {metric}
                </th>
                <td class="number strong">{showMeasurement(value, floor)}</td>
                <td>
                  <Gauge
                    floors={sides}
                    value={typeof value === 'number' ? value : undefined}
                    passed={passed}
                    ticks={ticks}
                  />
                </td>
                <td class="tight">
                  {sides
                    .map((side) => `${side.sense ? (side.sense === 'min' ? '≥ ' : '≤ ') : ''}${side.floor ?? ''}`)
                    .join(', ')}
                  <small>{describeSeeds(gate)}</small>
                </td>
                <td class={passed ? 'tight' : 'bad'}>{marginText(gate)}</td>
                <td class="because">
                  {[...new Set(sides.map(({ because }) => because))].join('; ')}
                  <small>{gate.declaredAt}</small>
                </td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </Scroll>
  );
}

export function Benchmark({ comparison }: { comparison: Comparison }): VNode {
  const { verdict, metrics, protocol } = comparison;
  const [value, ...interval] = [metrics.ratio, metrics.ratio_lower, metrics.ratio_upper].filter(
    (each) => typeof each === 'number',
  );
  const status =
    verdict === 'pass' ? 'passed' : verdict === 'fail' ? 'failed' : verdict === 'error' ? 'error' : 'inconclusive';
  return (
    <div class="benchmark">
      <Gauge
        floors={[{ sense: 'max', floor: protocol.limit }]}
        value={value}
        passed={verdict === 'pass'}
        interval={interval}
      />
      <div>
        <Status status={status} word={comparisonLine(comparison)} />
        {sideLines(comparison).map((line) => (
          <small key={line}>{line}</small>
        ))}
      </div>
    </div>
  );
}
