export {
  relionClass2d,
  relionExtract,
  relionMotion,
  relionPick,
  relionReconstruct,
  relionRefine,
} from './peers/declarations.js';
export {
  describe,
  scoreAtoms,
  scoreClasses,
  scoreCtf,
  scoreMicrographs,
  scoreMotion,
  scorePicks,
  scorePoses,
  scoreStack,
} from './score/declarations.js';
export { dock, fsc } from './score/map-declarations.js';
export { map, model, movies, particles, project, trajectory } from './simulate/declarations.js';
