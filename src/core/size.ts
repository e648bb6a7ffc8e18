import * as z from 'zod';
import { parseParameters } from './validate.js';

const SIZE = /^(\d+(?:\.\d+)?) *([kmgt])(i?b)?$/i;

/** An amount of memory or disk in bytes. As for Slurm and containers, M, MB and MiB all count in powers of two. */
export const byteSize = z
  .string('give a unit, as in 512MiB or 4G')
  .regex(SIZE, 'write a size such as 512MiB or 4G')
  .transform((text) => {
    const [, amount, prefix] = SIZE.exec(text) ?? [];
    return Math.round(Number(amount) * 1024 ** ('kmgt'.indexOf(prefix.toLowerCase()) + 1));
  });

/** `name` is the option or variable that gave the size. */
export function parseSize(name: string, size: string | undefined): number | undefined {
  return size ? parseParameters(z.object({ [name]: byteSize }), { [name]: size })[name] : undefined;
}
