import { join } from 'node:path';
import { makeModel, modelToMap } from '../../dist/cryoem.js';
import { workspace } from './workspace.js';

export const dataFile = (name) => join(process.env.TRUTHGATE_DATA ?? '', 'cryoem', name);
export const fresh = () => workspace().path('out');

/** A generated model, and its map. */
export async function specimen(grid, options = {}) {
  const { outputs, metrics } = await makeModel({}, { out: fresh(), residues: 250, ...options });
  const true_model = outputs['truth.model'];
  const true_map = (await modelToMap({ true_model }, { out: fresh(), ...grid })).outputs['truth.map'];
  return { true_model, true_map, diameter: metrics.model_diameter_a };
}
