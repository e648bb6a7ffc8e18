// What a component shows of its work. The report draws these, and knows no field.

export const MARKS = ['line', 'dot', 'ring', 'square', 'cross'] as const;

export interface Axis {
  label: string;
  log?: boolean;
  /** Default: that of the data. */
  range?: [number, number];
}

export interface Series {
  label: string;
  mark: (typeof MARKS)[number];
  x: number[];
  /** Null leaves a gap. */
  y: (number | null)[];
}

/** A straight line across the chart, such as a threshold. */
export interface Rule {
  label?: string;
  x?: number;
  y?: number;
}

export interface Figure {
  title: string;
  caption?: string;
  /** The path of a PNG, JPEG or SVG file. With a chart, it fills the axes' ranges behind the data. */
  image?: string;
  chart?: { x: Axis; y: Axis; series: Series[]; rules?: Rule[] };
}

export function pointSeries(label: string, mark: Series['mark'], points: readonly (readonly number[])[]): Series {
  return { label, mark, x: points.map(([x]) => x), y: points.map(([, y]) => y) };
}
