export { detectTile, writeMaskTile } from './engine/detect.js';
export { measureIslands } from './engine/measure.js';
export { sumTile, surveyTile } from './engine/noise.js';
export { renderStrip } from './simulate/render.js';
