// Other source finders, as workflows with the roles of radio/find.
import * as z from 'zod';
import { type Component, defineComponent } from '../../../core/component.js';
import { text } from '../../../core/schemas.js';
import { findParameters, thresholds, thresholdsAgree } from '../parameters.js';

const common = {
  ...thresholds,
  executable: z.string().min(1).default('python3').describe('the Python that has it installed'),
  launcher: z.array(text).default([]).describe('a prefix for that, such as podman, apptainer or conda'),
  options: z.record(z.string(), z.unknown()).default({}).describe('further options, by its own names'),
};

export type PeerParameters = z.output<z.ZodObject<typeof common>>;

export interface Peer {
  name: string;
  /** On PyPI. */
  distribution: string;
  writes: string[];
}

function definePeer<Shape extends z.ZodRawShape>(peer: Peer, summary: string, own: Shape): Component {
  const parameters = z.strictObject({ ...common, ...own }) as unknown as z.ZodObject<typeof common>;
  return defineComponent({
    name: `radio/${peer.name}`,
    summary,
    kinds: ['workflow'],
    parameters: parameters.check(thresholdsAgree),
    contract: ({ executable, launcher }) => ({
      reads: ['image'],
      writes: peer.writes,
      programs: [launcher[0] ?? executable],
    }),
    delegates: true,
    setup: async (given, context) => (await import('./run.js')).identify(peer, given, context),
    load: async () => ({ run: async (given, context) => (await import('./run.js')).runPeer(peer, given, context) }),
  });
}

const ALL_ROLES = ['sources', 'gaussians', 'rms', 'mask'];

export const pybdsf = definePeer({ name: 'pybdsf', distribution: 'bdsf', writes: ALL_ROLES }, 'run PyBDSF', {
  settings: z.enum(['default', 'rapthor']).default('default').describe("its own defaults, or Rapthor's options"),
});

export const hebog = definePeer({ name: 'hebog', distribution: 'hebog', writes: ALL_ROLES }, 'run Hebog', {
  profile: findParameters.shape.profile,
  background: findParameters.shape.background,
});

export const aegean = definePeer(
  { name: 'aegean', distribution: 'AegeanTools', writes: ALL_ROLES },
  'run Aegean, with its own noise estimate',
  {},
);
