export { comet, imported, index, sage } from './peers/declarations.js';
export { entrapment, expected, ratios, truth } from './score/declarations.js';
export { score } from './score/proteobench-declaration.js';
export { simulate } from './simulate/declaration.js';
export { decoys, entrap, pride, uniprot } from './sources/declarations.js';
