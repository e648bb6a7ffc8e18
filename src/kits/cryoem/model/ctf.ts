// The contrast transfer function, with RELION's signs: underfocus is positive, and leaves particles bright.
import type { Chirp } from '../../../numerics/fourier.js';
import { DEGREE } from '../../../numerics/rotations.js';

export interface Optics {
  kv: number;
  csMm: number;
  amplitudeContrast: number;
}

export interface Defocus {
  uA: number;
  vA: number;
  /** From x to the direction of U. */
  angleDeg: number;
  phaseDeg: number;
}

export function wavelengthA(kv: number): number {
  const volts = 1000 * kv;
  return 12.2643247 / Math.sqrt(volts * (1 + 0.978466e-6 * volts));
}

/** The mean defocus, and the astigmatism as a vector at twice its angle. These stay when U and V are exchanged. */
export function defocusParts({ uA, vA, angleDeg }: Defocus): [meanA: number, cosineA: number, sineA: number] {
  const [half, doubled] = [(uA - vA) / 2, 2 * angleDeg * DEGREE];
  return [(uA + vA) / 2, half * Math.cos(doubled), half * Math.sin(doubled)];
}

export function ctfChirp({ kv, csMm, amplitudeContrast }: Optics, defocus: Defocus, pixelA: number): Chirp {
  const [wavelength, [mean, cosine, sine]] = [wavelengthA(kv), defocusParts(defocus)];
  const turnsPerA = wavelength / (2 * pixelA ** 2);
  return {
    xx: turnsPerA * (mean + cosine),
    xy: turnsPerA * 2 * sine,
    yy: turnsPerA * (mean - cosine),
    quartic: (-1e7 * csMm * wavelength ** 3) / (4 * pixelA ** 4),
    constant: Math.asin(amplitudeContrast) / (2 * Math.PI) + defocus.phaseDeg / 360,
  };
}
