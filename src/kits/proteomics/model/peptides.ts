// Monoisotopic masses in daltons, and digestion by trypsin.

const [H, C, N, O, S] = [1.00782503207, 12, 14.0030740048, 15.99491461956, 31.972071];
export const PROTON_DA = 1.007276466812;
const WATER_DA = 2 * H + O;
/** Carbon 13 over carbon 12. */
export const ISOTOPE_STEP_DA = 1.0033548378;

type Formula = readonly [c: number, h: number, n: number, o: number, s: number];

/** Cysteine is carbamidomethylated. */
// biome-ignore format: a table
const RESIDUES: Record<string, Formula> = {
  A: [3, 5, 1, 1, 0], C: [5, 8, 2, 2, 1], D: [4, 5, 1, 3, 0], E: [5, 7, 1, 3, 0], F: [9, 9, 1, 1, 0],
  G: [2, 3, 1, 1, 0], H: [6, 7, 3, 1, 0], I: [6, 11, 1, 1, 0], K: [6, 12, 2, 1, 0], L: [6, 11, 1, 1, 0],
  M: [5, 9, 1, 1, 1], N: [4, 6, 2, 2, 0], P: [5, 7, 1, 1, 0], Q: [5, 8, 2, 2, 0], R: [6, 12, 4, 1, 0],
  S: [3, 5, 1, 2, 0], T: [4, 7, 1, 2, 0], V: [5, 9, 1, 1, 0], W: [11, 10, 2, 1, 0], Y: [9, 9, 1, 2, 0],
};

const RESIDUE_DA = Object.fromEntries(
  Object.entries(RESIDUES).map(([residue, [c, h, n, o, s]]) => [residue, c * C + h * H + n * N + o * O + s * S]),
);

export function peptideMassDa(peptide: string): number {
  let mass = WATER_DA;
  for (const residue of peptide) mass += RESIDUE_DA[residue];
  return mass;
}

/** The m/z of the singly charged b and y ions, the shortest first. */
export function fragmentsMz(peptide: string): { b: number[]; y: number[] } {
  const whole = peptideMassDa(peptide) + 2 * PROTON_DA;
  let mz = PROTON_DA;
  const b = Array.from(peptide.slice(0, -1), (residue) => {
    mz += RESIDUE_DA[residue];
    return mz;
  });
  return { b, y: b.map((each) => whole - each).reverse() };
}

/** The natural share of each element's isotopes, by added neutrons, in the order of a formula. */
const ABUNDANCES = [
  [0.9893, 0.0107],
  [0.999885, 0.000115],
  [0.99636, 0.00364],
  [0.99757, 0.00038, 0.00205],
  [0.9499, 0.0075, 0.0425, 0, 0.0001],
];

/** The share of a peptide's molecules in each of its first isotope peaks. */
export function isotopeEnvelope(peptide: string, peaks: number): number[] {
  const atoms = [0, 2, 0, 1, 0];
  for (const residue of peptide) for (const [element, count] of RESIDUES[residue].entries()) atoms[element] += count;
  const shares = Array.from({ length: peaks }, (_, peak) => Number(peak === 0));
  for (const [element, abundances] of ABUNDANCES.entries())
    for (let atom = 0; atom < atoms[element]; atom++)
      for (let peak = peaks - 1; peak >= 0; peak--) {
        shares[peak] *= abundances[0];
        for (let added = 1; added <= peak && added < abundances.length; added++)
          shares[peak] += shares[peak - added] * abundances[added];
      }
  return shares;
}

/** Cuts after K and R, but not before P. */
export function digest(protein: string): string[] {
  return protein.split(/(?<=[KR])(?!P)/);
}

/** What searches commonly cover. */
export function isSearchable({ length }: string): boolean {
  return length >= 7 && length <= 30;
}
