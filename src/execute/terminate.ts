import { spawnSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { isRunning } from '../io/liveness.js';
import { listProcesses, type ProcessTree, readProcessFile } from './process-table.js';

/** How long a program has to tidy up, such as a launcher stopping its container. */
const GRACE_MS = 2000;
const POLL_MS = 20;

/** Returns whether there was a process to signal. A negative id names a process group. */
export function sendSignal(id: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(id, signal);
  } catch {
    return false;
  }
}

let markers = 0;

/** The name of a variable that tells our descendants from all other processes. */
export function newMarker(): string {
  return `${markerPrefix(process.pid)}${markers++}`;
}

function markerPrefix(driverPid: number): string {
  return `TRUTHGATE_TREE_${driverPid}_`;
}

/** Kills the programs that a killed driver left running. */
export function killOrphans(driverPid: number): void {
  for (const pid of process.platform === 'linux' ? carrying(markerPrefix(driverPid)) : []) sendSignal(pid, 'SIGKILL');
}

/** Daemons leave their group, session and parent, but keep the environment they were given. */
function carrying(text: string): number[] {
  return listProcesses().filter((pid) => readProcessFile(pid, 'environ').includes(text));
}

/** Asks everything that a program started to stop, and kills what is left after a short grace. */
export async function terminateTree(root: number, tree: ProcessTree, marker: string): Promise<void> {
  if (process.platform === 'win32') {
    spawnSync('taskkill', ['/pid', String(root), '/t', '/f']);
    return;
  }
  const survivors = (): number[] => {
    if (process.platform !== 'linux') return sendSignal(-root, 0) ? [-root] : [];
    return [...new Set([...tree.members(), ...carrying(`${marker}=`)])].filter((pid) => isRunning({ pid }));
  };
  for (const id of survivors()) sendSignal(id, 'SIGTERM');
  const deadlineMs = performance.now() + GRACE_MS;
  while (survivors().length > 0 && performance.now() < deadlineMs) await sleep(POLL_MS);
  for (const id of [...survivors(), -root]) sendSignal(id, 'SIGKILL');
}
