import { InputError } from '../../../core/errors.js';
import { type Chirp, createSpectrum, inverse, modulate, type Spectrum } from '../../../numerics/fourier.js';
import { createGrid, type Grid } from '../../../numerics/grids.js';
import type { Floats } from '../../../numerics/memory.js';
import { IDENTITY, transposed } from '../../../numerics/rotations.js';
import { SampledSpectrum } from '../../../numerics/sampled-spectrum.js';
import { type Item, originInA } from '../formats/records.js';
import { ctfChirp } from './ctf.js';

const BATCH_PIXELS = 4 * 2 ** 20;
/** Leaves errors of under 3% of an image's deviation. With 2 they halve, but the spectrum outgrows the caches. */
const PADDING = 1.5;

/** Projects a map by central sections. It lasts until the enclosing `withScratch` ends. */
export class Projector {
  readonly #map: SampledSpectrum;
  readonly #pixelA: number;
  readonly #sections: Spectrum[];
  readonly #image: Grid;

  constructor(side: number, planeOf: (z: number) => Floats, pixelA: number) {
    this.#map = new SampledSpectrum(side, planeOf, PADDING);
    this.#pixelA = pixelA;
    this.#sections = Array.from({ length: Math.ceil(BATCH_PIXELS / side ** 2) }, () => createSpectrum([side, side, 1]));
    this.#image = createGrid([side, side, 1]);
  }

  /** Each particle as its record describes it, without noise, and with a CTF if it has a defocus. The next overwrites it. */
  *project<Particle extends Item>(particles: Iterable<Particle>): Generator<[Floats, Particle]> {
    let batch: Particle[] = [];
    for (const particle of particles) {
      if (batch.push(particle) < this.#sections.length) continue;
      yield* this.#projectBatch(batch);
      batch = [];
    }
    yield* this.#projectBatch(batch);
  }

  *#projectBatch<Particle extends Item>(batch: readonly Particle[]): Generator<[Floats, Particle]> {
    this.#map.slice(
      batch.map(({ rotation = IDENTITY }) => transposed(rotation)),
      this.#sections,
    );
    for (const [index, particle] of batch.entries()) {
      const [section, [x, y]] = [this.#sections[index], originInA(particle, this.#pixelA)];
      modulate(section, section, [-x / this.#pixelA, -y / this.#pixelA], this.#ctfOf(particle));
      yield [inverse(section, this.#image).data, particle];
    }
  }

  #ctfOf({ defocus, optics, source }: Item): Chirp | undefined {
    if (defocus && !optics)
      throw new InputError(`${source}: it gives a defocus, but not the voltage, Cs and amplitude contrast`);
    return defocus && optics && ctfChirp(optics, defocus, this.#pixelA);
  }
}
