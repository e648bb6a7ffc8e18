// Stockham's FFT of eight lines at once. In the work area each element is 8 real parts and then 8 imaginary ones.
// A plan is the length, the address of its roots of unity, two work areas, and its factors up to a 0.
import { floatAt, intAt } from './lanes';

const ELEMENT: usize = 64;
const IMAGINARY: usize = 32;

/** Stores a value times a root of unity. */
function putTurned(target: usize, re: v128, im: v128, cos: v128, sin: v128): void {
  v128.store(target, f32x4.sub(f32x4.mul(re, cos), f32x4.mul(im, sin)));
  v128.store(target, f32x4.add(f32x4.mul(re, sin), f32x4.mul(im, cos)), IMAGINARY);
}

/** In a pass, `groups` sets of `run` neighbouring elements are each combined with those a whole `gap` further on. */
function passOf2(source: usize, target: usize, groups: i32, run: i32, roots: usize): void {
  const runBytes = (run as usize) * ELEMENT;
  const gap = (groups as usize) * runBytes;
  for (let group = 0; group < groups; group++) {
    const cos = v128.load32_splat(floatAt(roots, 2 * group * run));
    const sin = v128.load32_splat(floatAt(roots, 2 * group * run), 4);
    const from = source + (group as usize) * runBytes;
    const to = target + 2 * (group as usize) * runBytes;
    for (let at: usize = 0; at < runBytes; at += at & 16 ? 48 : 16) {
      const aRe = v128.load(from + at);
      const aIm = v128.load(from + at, IMAGINARY);
      const bRe = v128.load(from + at + gap);
      const bIm = v128.load(from + at + gap, IMAGINARY);
      v128.store(to + at, f32x4.add(aRe, bRe));
      v128.store(to + at, f32x4.add(aIm, bIm), IMAGINARY);
      inline.always(putTurned(to + at + runBytes, f32x4.sub(aRe, bRe), f32x4.sub(aIm, bIm), cos, sin));
    }
  }
}

function passOf4(source: usize, target: usize, groups: i32, run: i32, roots: usize): void {
  const runBytes = (run as usize) * ELEMENT;
  const gap = (groups as usize) * runBytes;
  for (let group = 0; group < groups; group++) {
    const root1 = floatAt(roots, 2 * group * run);
    const root2 = floatAt(roots, 4 * group * run);
    const root3 = floatAt(roots, 6 * group * run);
    const from = source + (group as usize) * runBytes;
    const to = target + 4 * (group as usize) * runBytes;
    for (let at: usize = 0; at < runBytes; at += at & 16 ? 48 : 16) {
      const a = from + at;
      const evenRe = f32x4.add(v128.load(a), v128.load(a + 2 * gap));
      const evenIm = f32x4.add(v128.load(a, IMAGINARY), v128.load(a + 2 * gap, IMAGINARY));
      const acRe = f32x4.sub(v128.load(a), v128.load(a + 2 * gap));
      const acIm = f32x4.sub(v128.load(a, IMAGINARY), v128.load(a + 2 * gap, IMAGINARY));
      const b = a + gap;
      const oddRe = f32x4.add(v128.load(b), v128.load(b + 2 * gap));
      const oddIm = f32x4.add(v128.load(b, IMAGINARY), v128.load(b + 2 * gap, IMAGINARY));
      const bdRe = f32x4.sub(v128.load(b), v128.load(b + 2 * gap));
      const bdIm = f32x4.sub(v128.load(b, IMAGINARY), v128.load(b + 2 * gap, IMAGINARY));
      v128.store(to + at, f32x4.add(evenRe, oddRe));
      v128.store(to + at, f32x4.add(evenIm, oddIm), IMAGINARY);
      inline.always(putRooted(to + at + runBytes, f32x4.add(acRe, bdIm), f32x4.sub(acIm, bdRe), root1));
      inline.always(putRooted(to + at + 2 * runBytes, f32x4.sub(evenRe, oddRe), f32x4.sub(evenIm, oddIm), root2));
      inline.always(putRooted(to + at + 3 * runBytes, f32x4.sub(acRe, bdIm), f32x4.add(acIm, bdRe), root3));
    }
  }
}

function putRooted(target: usize, re: v128, im: v128, root: usize): void {
  inline.always(putTurned(target, re, im, v128.load32_splat(root), v128.load32_splat(root, 4)));
}

/** Outputs k and radix - k share their products, since their roots are conjugate. */
function passOfOdd(source: usize, target: usize, groups: i32, run: i32, roots: usize, radix: i32): void {
  const runBytes = (run as usize) * ELEMENT;
  const gap = (groups as usize) * runBytes;
  for (let group = 0; group < groups; group++) {
    const from = source + (group as usize) * runBytes;
    const to = target + ((radix * group) as usize) * runBytes;
    for (let k = 0; 2 * k < radix; k++) {
      for (let at: usize = 0; at < runBytes; at += at & 16 ? 48 : 16) {
        let cosRe = v128.load(from + at);
        let cosIm = v128.load(from + at, IMAGINARY);
        let sinRe = f32x4.splat(0);
        let sinIm = sinRe;
        for (let j = 1, turn = k; 2 * j < radix; j++, turn += turn + k < radix ? k : k - radix) {
          const root = floatAt(roots, 2 * turn * groups * run);
          const cos = v128.load32_splat(root);
          const sin = v128.load32_splat(root, 4);
          const a = from + at + (j as usize) * gap;
          const b = from + at + ((radix - j) as usize) * gap;
          cosRe = f32x4.add(cosRe, f32x4.mul(cos, f32x4.add(v128.load(a), v128.load(b))));
          cosIm = f32x4.add(cosIm, f32x4.mul(cos, f32x4.add(v128.load(a, IMAGINARY), v128.load(b, IMAGINARY))));
          sinRe = f32x4.add(sinRe, f32x4.mul(sin, f32x4.sub(v128.load(a), v128.load(b))));
          sinIm = f32x4.add(sinIm, f32x4.mul(sin, f32x4.sub(v128.load(a, IMAGINARY), v128.load(b, IMAGINARY))));
        }
        const first = to + at + (k as usize) * runBytes;
        inline.always(
          putRooted(first, f32x4.sub(cosRe, sinIm), f32x4.add(cosIm, sinRe), floatAt(roots, 2 * group * run * k)),
        );
        if (k === 0) continue;
        const second = to + at + ((radix - k) as usize) * runBytes;
        const root = floatAt(roots, 2 * group * run * (radix - k));
        inline.always(putRooted(second, f32x4.add(cosRe, sinIm), f32x4.sub(cosIm, sinRe), root));
      }
    }
  }
}

/** Transforms the first work area, and returns the one that holds the result. */
function transform(plan: usize): usize {
  const roots = intAt(plan, 1) as usize;
  let source = intAt(plan, 2) as usize;
  let target = intAt(plan, 3) as usize;
  let groups = intAt(plan, 0);
  for (let factor = 4, run = 1; intAt(plan, factor); factor++) {
    const radix = intAt(plan, factor);
    groups /= radix;
    if (radix === 4) passOf4(source, target, groups, run, roots);
    else if (radix === 2) passOf2(source, target, groups, run, roots);
    else passOfOdd(source, target, groups, run, roots, radix);
    run *= radix;
    const last = source;
    source = target;
    target = last;
  }
  return source;
}

/**
 * Transforms neighbouring lines of complex values in place; their number is rounded up to a multiple of 8. Exchanging real
 * and imaginary parts on the way in and out gives the inverse.
 */
export function fftColumns(plan: usize, data: usize, lines: i32, stepBytes: usize, isInverse: bool): void {
  const length = intAt(plan, 0);
  const re: usize = isInverse ? IMAGINARY : 0;
  const im: usize = IMAGINARY - re;
  for (let line = 0; line < lines; line += 8) {
    let work = intAt(plan, 2) as usize;
    for (let i = 0, at = floatAt(data, 2 * line); i < length; i++, at += stepBytes, work += ELEMENT)
      for (let half: usize = 0; half < 32; half += 16) {
        const low = v128.load(at + 2 * half);
        const high = v128.load(at + 2 * half, 16);
        v128.store(work + half + re, v128.shuffle<f32>(low, high, 0, 2, 4, 6));
        v128.store(work + half + im, v128.shuffle<f32>(low, high, 1, 3, 5, 7));
      }
    work = transform(plan);
    for (let i = 0, at = floatAt(data, 2 * line); i < length; i++, at += stepBytes, work += ELEMENT)
      for (let half: usize = 0; half < 32; half += 16) {
        const reals = v128.load(work + half + re);
        const imaginaries = v128.load(work + half + im);
        v128.store(at + 2 * half, v128.shuffle<f32>(reals, imaginaries, 0, 4, 1, 5));
        v128.store(at + 2 * half, v128.shuffle<f32>(reals, imaginaries, 2, 6, 3, 7), 16);
      }
  }
}

/** Where sample `index` of `count` lies in a period of `length`, whose origin is the middle sample. */
function wrapped(index: i32, count: i32, length: i32): i32 {
  const offset = index - (count >> 1);
  return offset < 0 ? offset + length : offset;
}

function realRow(plane: usize, row: i32, width: i32, height: i32): usize {
  return floatAt(plane, min(row, height - 1) * width);
}

function spectrumRow(spectrum: usize, row: i32, height: i32, period: i32, stride: i32): usize {
  return floatAt(spectrum, 2 * stride * wrapped(min(row, height - 1), height, period));
}

/** Half spectra of a plane's rows, padded with zeros about their middles. Sixteen rows go as the two parts of eight lines. */
export function fftRows(
  plan: usize,
  plane: usize,
  width: i32,
  height: i32,
  spectrum: usize,
  period: i32,
  stride: i32,
): void {
  const length = intAt(plan, 0);
  const work = intAt(plan, 2) as usize;
  const half = f32x4.splat(0.5);
  for (let first = 0; first < height; first += 16) {
    for (
      let at = work + ((width - (width >> 1)) as usize) * ELEMENT;
      at < work + ((length - (width >> 1)) as usize) * ELEMENT;
      at += 16
    )
      v128.store(at, f32x4.splat(0));
    for (let quarter = 0; quarter < 4; quarter++) {
      const row = first + 4 * quarter;
      const a = realRow(plane, row, width, height);
      const b = realRow(plane, row + 1, width, height);
      const c = realRow(plane, row + 2, width, height);
      const d = realRow(plane, row + 3, width, height);
      for (let x = 0; x < width; x++) {
        const two = v128.load32_lane(floatAt(b, x), v128.load32_zero(floatAt(a, x)), 1);
        const four = v128.load32_lane(floatAt(d, x), v128.load32_lane(floatAt(c, x), two, 2), 3);
        v128.store(floatAt(work, 16 * wrapped(x, width, length) + 4 * quarter), four);
      }
    }
    const result = transform(plan);
    for (let quarter = 0; quarter < 4 && first + 4 * quarter < height; quarter++) {
      const row = first + 4 * quarter;
      const a = spectrumRow(spectrum, row, height, period, stride);
      const b = spectrumRow(spectrum, row + 1, height, period, stride);
      const c = spectrumRow(spectrum, row + 2, height, period, stride);
      const d = spectrumRow(spectrum, row + 3, height, period, stride);
      // A row that went as the real part is the even part of the result, and the other the odd part over i.
      const own = floatAt(result, 4 * quarter);
      const other = floatAt(result, (4 * quarter) ^ 8);
      const signed = f32x4.splat(quarter < 2 ? 0.5 : -0.5);
      for (let k = 0; 2 * k <= length; k++) {
        const mirror = k ? length - k : 0;
        const re = f32x4.mul(f32x4.add(v128.load(floatAt(own, 16 * k)), v128.load(floatAt(own, 16 * mirror))), half);
        const im = f32x4.mul(
          f32x4.sub(v128.load(floatAt(other, 16 * k)), v128.load(floatAt(other, 16 * mirror))),
          signed,
        );
        const low = v128.shuffle<f32>(re, im, 0, 4, 1, 5);
        const high = v128.shuffle<f32>(re, im, 2, 6, 3, 7);
        v128.store64_lane(floatAt(d, 2 * k), high, 1);
        v128.store64_lane(floatAt(c, 2 * k), high, 0);
        v128.store64_lane(floatAt(b, 2 * k), low, 1);
        v128.store64_lane(floatAt(a, 2 * k), low, 0);
      }
    }
  }
}

/** The inverse of `fftRows`, times `scale`. */
export function inverseRows(
  plan: usize,
  plane: usize,
  width: i32,
  height: i32,
  spectrum: usize,
  period: i32,
  stride: i32,
  scale: f32,
): void {
  const length = intAt(plan, 0);
  const work = intAt(plan, 2) as usize;
  const scales = f32x4.splat(scale);
  for (let first = 0; first < height; first += 16) {
    for (let quarter = 0; quarter < 4; quarter++) {
      const row = first + 4 * quarter;
      const a = spectrumRow(spectrum, row, height, period, stride);
      const b = spectrumRow(spectrum, row + 1, height, period, stride);
      const c = spectrumRow(spectrum, row + 2, height, period, stride);
      const d = spectrumRow(spectrum, row + 3, height, period, stride);
      // The forward transform of conj(first) + i conj(second) has the two rows as its parts.
      const own = floatAt(work, 4 * (quarter & 1));
      for (let k = 0; 2 * k <= length; k++) {
        const low = v128.load64_lane(floatAt(b, 2 * k), v128.load64_zero(floatAt(a, 2 * k)), 1);
        const high = v128.load64_lane(floatAt(d, 2 * k), v128.load64_zero(floatAt(c, 2 * k)), 1);
        const isReal = k === 0 || 2 * k === length;
        const re = v128.shuffle<f32>(low, high, 0, 2, 4, 6);
        const im = isReal ? f32x4.splat(0) : v128.shuffle<f32>(low, high, 1, 3, 5, 7);
        const up = floatAt(own, 16 * k);
        const down = floatAt(own, 16 * (k ? length - k : 0));
        if (quarter < 2) {
          v128.store(up, re);
          v128.store(up, f32x4.neg(im), IMAGINARY);
          v128.store(down, re);
          v128.store(down, im, IMAGINARY);
          continue;
        }
        v128.store(up, f32x4.add(v128.load(up), im));
        v128.store(up, f32x4.add(v128.load(up, IMAGINARY), re), IMAGINARY);
        if (isReal) continue;
        v128.store(down, f32x4.sub(v128.load(down), im));
        v128.store(down, f32x4.add(v128.load(down, IMAGINARY), re), IMAGINARY);
      }
    }
    const result = transform(plan);
    for (let quarter = 0; quarter < 4 && first + 4 * quarter < height; quarter++) {
      const row = first + 4 * quarter;
      const a = realRow(plane, row, width, height);
      const b = realRow(plane, row + 1, width, height);
      const c = realRow(plane, row + 2, width, height);
      const d = realRow(plane, row + 3, width, height);
      for (let x = 0; x < width; x++) {
        const four = f32x4.mul(v128.load(floatAt(result, 16 * wrapped(x, width, length) + 4 * quarter)), scales);
        v128.store32_lane(floatAt(d, x), four, 3);
        v128.store32_lane(floatAt(c, x), four, 2);
        v128.store32_lane(floatAt(b, x), four, 1);
        v128.store32_lane(floatAt(a, x), four, 0);
      }
    }
  }
}
