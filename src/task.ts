// The one entry for worker threads, and for the child process of a stage.
import { parentPort } from 'node:worker_threads';
import { compileSparingly } from './execute/compiler.js';
import { exitWhenFlushed } from './execute/exit.js';
import { serveTasks } from './execute/threads.js';
import { kits } from './kits.js';

if (parentPort) {
  serveTasks(kits, parentPort);
} else {
  const { serveStage } = await import('./execute/child-stage.js');
  compileSparingly();
  await serveStage(kits, process.argv[2]);
  exitWhenFlushed();
}
