// Stands in for your own program: lists the frequencies whose Fourier amplitude is over a half.
import { readFileSync, writeFileSync } from 'node:fs';

const samples = JSON.parse(readFileSync(process.argv[2], 'utf8'));

function amplitude(cycles) {
  const along = (wave) =>
    samples.reduce((sum, value, time) => sum + value * wave((2 * Math.PI * cycles * time) / samples.length), 0);
  return (2 * Math.hypot(along(Math.sin), along(Math.cos))) / samples.length;
}

const frequencies = Array.from({ length: samples.length / 2 }, (_, cycles) => cycles);
writeFileSync('tones.json', JSON.stringify(frequencies.filter((cycles) => amplitude(cycles) > 0.5)));
