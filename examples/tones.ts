// A plug-in: a simulator and a scorer for a field that truthgate has never heard of.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { defineComponent, type Paths, singlePath } from 'truthgate';
import * as z from 'zod';

const SAMPLES = 1024;

function readNumbers(byRole: Record<string, Paths>, role: string): number[] {
  return JSON.parse(readFileSync(singlePath(byRole, role), 'utf8'));
}

function writeNumbers(folder: string, name: string, numbers: number[]): string {
  writeFileSync(join(folder, name), JSON.stringify(numbers));
  return join(folder, name);
}

export const signal = defineComponent({
  name: 'tones/signal',
  summary: 'simulate tones in noise',
  kinds: ['dataset'],
  parameters: z.strictObject({
    tones: z.int().min(1).max(20).default(8).describe('how many'),
    noise: z.number().min(0).default(2).describe('its range, where a tone has the amplitude 1'),
  }),
  contract: () => ({ writes: ['signal'], writesTruth: ['tones'] }),
  load: async () => ({
    async run({ tones, noise }, { folder, seed }) {
      // Park and Miller's generator. All randomness must come from the seed.
      let state = seed + 1;
      const random = (): number => {
        state = (state * 48271) % 2147483647;
        return state / 2147483647;
      };
      const cycles = Array.from({ length: tones }, (_, slot) => 20 * (slot + 1) + Math.floor(10 * random()));
      const samples = Array.from({ length: SAMPLES }, (_, time) =>
        cycles.reduce((sum, each) => sum + Math.sin((2 * Math.PI * each * time) / SAMPLES), noise * (random() - 0.5)),
      );
      return {
        outputs: { signal: writeNumbers(folder, 'signal.json', samples) },
        truth: { tones: writeNumbers(folder, 'tones.json', cycles) },
      };
    },
  }),
});

export const truth = defineComponent({
  name: 'tones/truth',
  summary: 'score the tones that were found',
  kinds: ['scorer'],
  parameters: z.strictObject({}),
  contract: () => ({
    reads: ['tones'],
    readsTruth: ['tones'],
    metrics: { recall: { summary: 'the share of tones that were found', unit: '', better: 'higher', tolerance: 0.01 } },
    controls: { detune: { summary: 'moves every second tone', spoils: 'tones', lowers: ['recall'] } },
  }),
  load: async () => ({
    async run(_, context) {
      const [found, real] = [readNumbers(context.inputs, 'tones'), readNumbers(context.truth, 'tones')];
      const matched = real.filter((cycles) => found.includes(cycles));
      return { metrics: { recall: matched.length / real.length }, totals: { recall: real.length } };
    },
    async spoil(_control, _, { inputs, folder }) {
      return writeNumbers(
        folder,
        'detuned.json',
        readNumbers(inputs, 'tones').map((cycles, index) => cycles + (index % 2)),
      );
    },
  }),
});
