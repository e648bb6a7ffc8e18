import * as z from 'zod';
import { parseParameters } from './validate.js';

const SIZE = /^(\d+(?:\.\d+)?) *([kmgt])(i?b)?$/i;

/** An amount of memory in bytes. As for Slurm and containers, M, MB and MiB all count in powers of two. */
export const memorySize = z
  .string('give a unit, as in 512MiB or 4G')
  .regex(SIZE, 'write a size such as 512MiB or 4G')
  .transform((text) => {
    const [, amount, prefix] = SIZE.exec(text) ?? [];
    return Math.round(Number(amount) * 1024 ** ('kmgt'.indexOf(prefix.toLowerCase()) + 1));
  });

export function parseMemory(memory: string | undefined): number | undefined {
  return memory === undefined ? undefined : parseParameters(z.object({ memory: memorySize }), { memory }).memory;
}
