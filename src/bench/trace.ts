import { readdirSync, readFileSync } from 'node:fs';
import type { Profiler } from 'node:inspector';
import { join } from 'node:path';
import type { Summary } from '../records/results.js';
import { readSpans, SPANS_FILE } from '../records/spans.js';

const MICROSECONDS = 1e6;

/** The stages and their spans in the Trace Event format, which Perfetto and Chrome open. Each experiment is a track. */
export function chromeTrace(runFolder: string, { experiments }: Summary): object {
  const traceEvents = Object.entries(experiments).flatMap(([id, { stages }], index) => {
    const track = { pid: 1, tid: index + 1 };
    const event = (name: string, startSeconds: number, wallSeconds: number, args: object): object => {
      return { name, ph: 'X', ts: startSeconds * MICROSECONDS, dur: wallSeconds * MICROSECONDS, ...track, args };
    };
    const events = stages.flatMap((stage) => [
      event(stage.name, stage.start_s, stage.costs.wall_s, stage.costs),
      ...(stage.spans ? readSpans(join(runFolder, id, stage.name, SPANS_FILE)) : []).flatMap(
        ({ name, start_s, wall_s, ...args }) => (start_s === undefined ? [] : event(name, start_s, wall_s, args)),
      ),
    ]);
    return [{ name: 'thread_name', ph: 'M', ...track, args: { name: id } }, ...events];
  });
  return { traceEvents, displayTimeUnit: 'ms' };
}

export interface HotFunction {
  name: string;
  selfSeconds: number;
}

/** The functions of a stage by their own time, over all its threads' CPU profiles. */
export function hotFunctions(stageFolder: string): HotFunction[] {
  const seconds = new Map<string, number>();
  for (const file of readdirSync(stageFolder).filter((name) => name.endsWith('.cpuprofile'))) {
    const {
      nodes,
      samples = [],
      timeDeltas = [],
    }: Profiler.Profile = JSON.parse(readFileSync(join(stageFolder, file), 'utf8'));
    const names = new Map(
      nodes.map(({ id, callFrame }) => [id, callFrame.functionName.replace(/^.*\//, '') || '(anonymous)']),
    );
    for (const [index, id] of samples.entries()) {
      const name = names.get(id) ?? '';
      if (name !== '(idle)') seconds.set(name, (seconds.get(name) ?? 0) + timeDeltas[index] / MICROSECONDS);
    }
  }
  return Array.from(seconds, ([name, selfSeconds]) => ({ name, selfSeconds })).sort(
    (a, b) => b.selfSeconds - a.selfSeconds,
  );
}
