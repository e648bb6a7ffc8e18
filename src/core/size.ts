import * as z from 'zod';

const SIZE = /^(\d+(?:\.\d+)?) *([kmgt])(i?b)?$/i;

/** An amount of memory in bytes. As for Slurm and containers, M, MB and MiB all count in powers of two. */
export const memorySize = z
  .string('give a unit, as in 512MiB or 4G')
  .regex(SIZE, 'write a size such as 512MiB or 4G')
  .transform((text) => {
    const [, amount, prefix] = SIZE.exec(text) ?? [];
    return Math.round(Number(amount) * 1024 ** ('kmgt'.indexOf(prefix.toLowerCase()) + 1));
  });
