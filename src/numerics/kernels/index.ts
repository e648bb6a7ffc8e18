// AssemblyScript. Kernels take byte offsets into memory that `../memory.ts` hands out, and keep no state.
export { flood, floodingKeys, labelSolePeak, sortByLabel, spreadLabels } from './basins';
export { blankConstantRuns, blankValueRuns, decodeBigEndian, encodeBigEndian } from './bytes';
export { clipCells, sumBelow, sumCells } from './cells';
export { fftColumns, fftRows, inverseRows } from './fft';
export { medianAlong, poolAlong, smoothAlong } from './filters';
export { fitGaussians } from './fit';
export { bridgeGaps } from './gaps';
export {
  addGaussian,
  addScaled,
  addWhereValid,
  copyRows,
  dividePlane,
  fillBytes,
  fillFloats,
  raiseTo,
  raiseToRatio,
  scaleAndShift,
  standardise,
  sumProducts,
} from './images';
export { interpolateCells } from './interpolate';
export { dilate, flagAbove, flagAboveCells, replaceFlagged } from './masks';
export { fillNormal } from './noise';
export { countAbove, gatherSamples, highestResidual, meanMoment } from './pixels';
export { dropSeedless, findRuns, labelRuns, listPixels, mergeRuns, placeRuns } from './regions';
export { decodeRice, fillDithers, undither, unshuffleBytes } from './rice';
export { filterRow, modulate, sampleSpectrum, sliceSpectrum, sumAmplitudes, sumShells } from './spectra';
export { addBlobs, mixFloats, mostOf, sampleLine, sumCentred, sumFloats, weighFloats } from './volumes';

export function heapBase(): usize {
  return __heap_base;
}
