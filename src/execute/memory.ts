import { type ProcessTree, readProcessFile } from './process-table.js';

const FIRST_SAMPLE_MS = 20;
const LONGEST_INTERVAL_MS = 250;
/** Sampling backs off so as to take at most this share of one core. */
const MOST_SAMPLING_SHARE = 0.02;

function readKib(pid: number, file: string, field: string): number {
  return Number(new RegExp(`^${field}:\\s+(\\d+)`, 'm').exec(readProcessFile(pid, file))?.[1] ?? 0);
}

/**
 * Watches the memory of a whole process tree, since the kernel only keeps the peak of its largest member.
 * The returned function stops watching and gives the peak in KiB, or 0 if the tree ended before the first sample.
 */
export function watchMemory(tree: ProcessTree, wrapper: number | undefined): () => number {
  let peakKib = 0;
  let intervalMs = FIRST_SAMPLE_MS;
  const sample = (): void => {
    const startMs = performance.now();
    const pids = tree.members().filter((pid) => pid !== wrapper);
    // Forked workers share pages; the proportional size counts each page once.
    const togetherKib = pids.length > 1 ? pids.reduce((sum, pid) => sum + readKib(pid, 'smaps_rollup', 'Pss'), 0) : 0;
    peakKib = Math.max(peakKib, togetherKib, ...pids.map((pid) => readKib(pid, 'status', 'VmHWM')));
    intervalMs = Math.min(intervalMs * 1.25, LONGEST_INTERVAL_MS);
    timer = setTimeout(sample, Math.max(intervalMs, (performance.now() - startMs) / MOST_SAMPLING_SHARE));
  };
  let timer = setTimeout(sample, intervalMs);
  return () => {
    clearTimeout(timer);
    return peakKib;
  };
}
