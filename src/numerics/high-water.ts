/** The most bytes that kernels' arrays have taken at once on this thread. Reading it does not load the kernels. */
export const highWater = { bytes: 0 };
