import { readdirSync, readFileSync } from 'node:fs';

/** A file about a process, or nothing once the process is gone or where the system has no /proc. */
export function readProcessFile(pid: number, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'latin1');
  } catch {
    return '';
  }
}

export function listProcesses(): number[] {
  return process.platform === 'linux' ? readdirSync('/proc').map(Number).filter(Number.isInteger) : [];
}

/** Follows the descendants of a session leader, even after they lose their parent or start a session of their own. */
export class ProcessTree {
  readonly #root: number;
  #members: Set<number>;
  #strangers = new Set<number>();

  constructor(root: number) {
    this.#root = root;
    this.#members = new Set([root]);
  }

  /** Looks only at processes that are new since the last call, so a busy machine costs little. */
  members(): number[] {
    const alive = new Set(listProcesses());
    this.#members = new Set([...this.#members].filter((pid) => alive.has(pid)));
    const newcomers = [...alive].filter((pid) => !this.#members.has(pid) && !this.#strangers.has(pid)).map(ancestry);
    for (let known = -1; known !== this.#members.size; ) {
      known = this.#members.size;
      for (const { pid, parent, session } of newcomers) {
        if (session === this.#root || this.#members.has(parent)) this.#members.add(pid);
      }
    }
    this.#strangers = new Set([...alive].filter((pid) => !this.#members.has(pid)));
    return [...this.#members];
  }
}

function ancestry(pid: number): { pid: number; parent: number; session: number } {
  const stat = readProcessFile(pid, 'stat');
  // The program's name comes in brackets and may itself hold spaces and brackets.
  const [, parent, , session] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return { pid, parent: Number(parent), session: Number(session) };
}
