import { threadId } from 'node:worker_threads';

const tasks = {
  square({ value, busyMs = 0 }) {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, busyMs);
    if (value < 0) throw new Error(`negative: ${value}`);
    return { square: value * value, threadId };
  },
  dieInWorker() {
    if (threadId !== 0) process.exit(3);
    tasks.square({ value: 0, busyMs: 10 });
  },
};

export const sources = [{ name: 'test', tasks: async () => tasks }];
