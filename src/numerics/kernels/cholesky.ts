// Dense symmetric systems in f64. Only the lower triangle of a matrix is used.

export function get(array: usize, index: i32): f64 {
  return load<f64>(array + ((index as usize) << 3));
}

export function set(array: usize, index: i32, value: f64): void {
  store<f64>(array + ((index as usize) << 3), value);
}

/** Factors the matrix with its diagonal scaled by `1 + damping`. False if that is not positive definite. */
export function factor(matrix: usize, size: i32, damping: f64, lower: usize): bool {
  for (let i = 0; i < size; i++) {
    for (let j = 0; j <= i; j++) {
      // The tiny term lets a parameter with no effect at all stay where it is.
      let sum = i === j ? get(matrix, i * size + i) * (1 + damping) + 1e-30 : get(matrix, i * size + j);
      for (let k = 0; k < j; k++) sum -= get(lower, i * size + k) * get(lower, j * size + k);
      if (i === j && !(sum > 0)) return false;
      set(lower, i * size + j, i === j ? Math.sqrt(sum) : sum / get(lower, j * size + j));
    }
  }
  return true;
}

/** Replaces `vector` by the solution. */
export function solve(lower: usize, size: i32, vector: usize): void {
  for (let i = 0; i < size; i++) {
    let sum = get(vector, i);
    for (let k = 0; k < i; k++) sum -= get(lower, i * size + k) * get(vector, k);
    set(vector, i, sum / get(lower, i * size + i));
  }
  for (let i = size - 1; i >= 0; i--) {
    let sum = get(vector, i);
    for (let k = i + 1; k < size; k++) sum -= get(lower, k * size + i) * get(vector, k);
    set(vector, i, sum / get(lower, i * size + i));
  }
}
