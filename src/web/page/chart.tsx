import { type ScaleContinuousNumeric, scaleLinear, scaleLog } from 'd3-scale';
import type { VNode } from 'preact';
import type { Axis, Figure, Series } from '../../core/figure.js';

type Scale = ScaleContinuousNumeric<number, number>;

const WIDTH = 440;
const MARGIN = { left: 66, right: 14, top: 12, bottom: 40 };
const SQUARE_HEIGHT = WIDTH - MARGIN.left - MARGIN.right + MARGIN.top + MARGIN.bottom;
/** A line of fewer points than this shows them. */
const MOST_MARKED_POINTS = 40;
const MOST_LARGE_MARKS = 300;

const SHAPES: Record<Series['mark'], (size: number) => string> = {
  line: (size) => SHAPES.dot(size * 1.3),
  dot: (size) => SHAPES.ring(size * 0.45),
  ring: (size) => `m${-size} 0a${size} ${size} 0 1 0 ${2 * size} 0a${size} ${size} 0 1 0 ${-2 * size} 0`,
  square: (size) => `m${-size} ${-size}h${2 * size}v${2 * size}h${-2 * size}z`,
  cross: (size) => `m${-size} ${-size}l${2 * size} ${2 * size}m0 ${-2 * size}l${-2 * size} ${2 * size}`,
};

function scaleOf({ log, range }: Axis, all: (number | null | undefined)[], pixels: number[]): Scale {
  const values = all
    .filter((value): value is number => typeof value === 'number' && (!log || value > 0))
    .map((value) => (log ? Math.log(value) : value));
  const [least, most] = [
    values.reduce((a, b) => Math.min(a, b), values[0] ?? 0),
    values.reduce((a, b) => Math.max(a, b), values[0] ?? 1),
  ];
  const pad = 0.06 * (most - least || Math.abs(most) || 1);
  const padded = [least - pad, most + pad];
  return log ? scaleLog(range ?? padded.map(Math.exp), pixels) : scaleLinear(range ?? padded, pixels);
}

function ticksOf(scale: Scale, { log }: Axis): number[] {
  const ticks = scale.ticks(5);
  if (!log || ticks.length <= 7) return ticks;
  const round = ticks.filter((tick) => /^[125]e/.test(tick.toExponential()));
  return round.length > 8 ? round.filter((tick) => tick.toExponential().startsWith('1')) : round;
}

/** Where ticks share many leading digits, as dates and frequencies do, those go into the axis's label. */
function offsetOf(scale: Scale, { log }: Axis): number {
  const [first = 0, second = first] = scale.ticks(5);
  return !log && Math.abs(first) > 1e4 * Math.abs(second - first) ? first : 0;
}

function labelOf({ label }: Axis, offset: number): string {
  return offset ? `${label} ${offset > 0 ? '−' : '+'} ${Math.abs(offset)}` : label;
}

function tickText(value: number): string {
  const tidy = Number(value.toPrecision(5));
  return tidy !== 0 && (Math.abs(tidy) >= 1e6 || Math.abs(tidy) < 1e-3)
    ? tidy.toExponential().replace('+', '')
    : String(tidy);
}

function Marks({ series, place, x, y }: { series: Series; place: number; x: Scale; y: Scale }): VNode {
  const { mark } = series;
  const points = series.x
    .map((along, index) => [x(along), y(series.y[index] ?? Number.NaN)])
    .map((point) => (Number.isFinite(point[0] + point[1]) ? point.map((pixel) => pixel.toFixed(1)).join(' ') : ''));
  // A point between two gaps would otherwise not show.
  const marked = points.filter(
    (point, index) =>
      point && (mark !== 'line' || points.length < MOST_MARKED_POINTS || !(points[index - 1] || points[index + 1])),
  );
  const isCrowded = points.length > MOST_LARGE_MARKS;
  const size = mark === 'line' ? 4 : isCrowded ? (mark === 'ring' ? 2.6 : 4) : 6;
  return (
    <g class={`series s${place % 6} ${mark}${isCrowded ? ' crowded' : ''}`}>
      {mark === 'line' && (
        <path
          class="stroke"
          d={points.map((point, index) => point && `${points[index - 1] ? 'L' : 'M'}${point}`).join('')}
        />
      )}
      <path class="marks" d={marked.map((point) => `M${point}${SHAPES[mark](size)}`).join('')} />
    </g>
  );
}

export interface ChartProps {
  figure: Figure & Required<Pick<Figure, 'chart'>>;
  height?: number;
  /** Places and words for the x axis, in place of numbers. */
  xTicks?: [number, string][];
}

export function Chart({ figure: { title, image, chart }, height: usual = 280, xTicks }: ChartProps): VNode {
  const { series, rules = [] } = chart;
  const [left, right] = [MARGIN.left, WIDTH - MARGIN.right];
  const span = ({ range = [0, 1] }: Axis): number => Math.abs(range[1] - range[0]);
  // An image keeps its shape, within reason.
  const height = image
    ? Math.min(1.3, Math.max(0.25, span(chart.y) / span(chart.x))) * (right - left) + MARGIN.top + MARGIN.bottom
    : usual;
  const [top, bottom] = [MARGIN.top, height - MARGIN.bottom];
  const x = scaleOf(chart.x, [...series.flatMap((each) => each.x), ...rules.map((rule) => rule.x)], [left, right]);
  const y = scaleOf(chart.y, [...series.flatMap((each) => each.y), ...rules.map((rule) => rule.y)], [bottom, top]);
  const [xOffset, yOffset] = [xTicks ? 0 : offsetOf(x, chart.x), offsetOf(y, chart.y)];
  const frame = { x: left, y: top, width: right - left, height: bottom - top };
  return (
    <div class={image ? 'chart over-image' : 'chart'}>
      <svg
        viewBox={`0 0 ${WIDTH} ${height}`}
        role="img"
        aria-label={`${title}: ${chart.y.label} against ${chart.x.label}`}
      >
        {ticksOf(y, chart.y).map((tick) => (
          <g key={tick}>
            <line class="grid" x1={left} x2={right} y1={y(tick)} y2={y(tick)} />
            <text x={left - 6} y={y(tick) + 4} text-anchor="end">
              {tickText(tick - yOffset)}
            </text>
          </g>
        ))}
        {(xTicks ?? ticksOf(x, chart.x).map((tick) => [tick, tickText(tick - xOffset)] as const)).map(
          ([tick, text]) => (
            <g key={tick}>
              <line class="axis" x1={x(tick)} x2={x(tick)} y1={bottom} y2={bottom + 4} />
              <text x={x(tick)} y={bottom + 17} text-anchor="middle">
                {text}
              </text>
            </g>
          ),
        )}
        <line class="axis" x1={left} x2={right} y1={bottom} y2={bottom} />
        <text x={(left + right) / 2} y={height - 5} text-anchor="middle">
          {labelOf(chart.x, xOffset)}{' '}
        </text>
        <text transform={`translate(11 ${(top + bottom) / 2}) rotate(-90)`} text-anchor="middle">
          {labelOf(chart.y, yOffset)}{' '}
        </text>
        {image && <image href={image} {...frame} preserveAspectRatio="none" />}
        {/* A nested picture clips what lies beyond the axes. */}
        <svg {...frame} viewBox={Object.values(frame).join(' ')} aria-hidden="true">
          {series.map((each, place) => (
            <Marks key={place} series={each} place={place} x={x} y={y} />
          ))}
          {rules.map((rule) => {
            const [x1, x2, y1, y2] =
              rule.x === undefined
                ? [left, right, y(rule.y ?? 0), y(rule.y ?? 0)]
                : [x(rule.x), x(rule.x), top, bottom];
            return (
              <g key={`${x1} ${y1}`}>
                <line class="rule" {...{ x1, x2, y1, y2 }} />
                <text class="halo" x={x2 - 4} y={rule.x === undefined ? y1 - 4 : y1 + 10} text-anchor="end">
                  {rule.label}
                </text>
              </g>
            );
          })}
        </svg>
      </svg>
      <ul class="legend">
        {series.map(
          ({ label, mark }, place) =>
            label && (
              <li key={label}>
                <svg viewBox="0 0 22 14" aria-hidden="true" class={`series s${place % 6} ${mark}`}>
                  <path
                    class={mark === 'line' ? 'stroke' : 'marks'}
                    d={mark === 'line' ? 'M1 7H21' : `M11 7${SHAPES[mark](4)}`}
                  />
                </svg>
                {label}
              </li>
            ),
        )}
      </ul>
    </div>
  );
}

export function Figures({ figures }: { figures: readonly Figure[] }): VNode {
  // Beside a picture, which is mostly square, charts are square too.
  const height = figures.some(({ image }) => image) ? SQUARE_HEIGHT : undefined;
  return (
    <div class="figures">
      {figures.map(({ chart, ...figure }, place) => (
        <figure key={place}>
          <figcaption>{figure.title}</figcaption>
          {chart ? (
            <Chart figure={{ ...figure, chart }} height={height} />
          ) : (
            <img src={figure.image} alt={figure.title} />
          )}
          {figure.caption && <p>{figure.caption}</p>}
        </figure>
      ))}
    </div>
  );
}
