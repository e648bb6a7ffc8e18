export { averageTile } from './engine/cube/average.js';
export { detectTile } from './engine/detect/detect.js';
export { findDiffuseTile, sumScalesTile } from './engine/detect/scales.js';
export { measurePositions } from './engine/measure/forced-tasks.js';
export { measureIslands } from './engine/measure/measure.js';
export { sumTile, surveyTile } from './engine/noise/tasks.js';
export { paintStrip } from './engine/products/paint.js';
export { unpackTiles } from './formats/tiles.js';
export { renderStrip } from './simulate/render.js';
