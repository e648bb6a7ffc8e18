// AssemblyScript. Kernels take byte offsets into memory that `../memory.ts` hands out, and keep no state.
export { flood, floodingKeys, listPixels, sortByLabel, spreadLabels } from './basins';
export { blankConstantRuns, decodeBigEndian, encodeBigEndian } from './bytes';
export { clipCells, medianAlong, sumCells } from './cells';
export { fitGaussians } from './fit';
export { bridgeGaps } from './gaps';
export { addGaussian, addScaled, copyRows, interpolateCells, scaleAndShift, standardise } from './images';
export { dilate, findRuns, flagAboveCells } from './masks';
export { fillNormal } from './noise';
export { countAbove, gatherSamples, highestResidual, meanMoment } from './pixels';

export function heapBase(): usize {
  return __heap_base;
}
