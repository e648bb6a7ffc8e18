import { expect, test } from 'vitest';
import { catalogue } from '../support/workspace.js';

const protein = [
  { use: 'cryoem/model', residues: 250 },
  { use: 'cryoem/map', pixel_a: 3, box: 40 },
];
const gatesOf = (bounds) =>
  Object.fromEntries(
    Object.entries(bounds).map(([name, bound]) => [name, { ...bound, because: 'the truth meets it' }]),
  );

/** Hands the truth to the scorers as a result. */
const copying = (roles) => ({
  use: 'command',
  reveal: roles,
  run: ['cp', ...roles.map((role) => `{in.${role}}`), '.'],
});

/** Sorts the particles by their tilt. */
const CLASSIFY = `/^_rlnOpticsGroup #[2-9]/ { print; print "_rlnClassNumber"; next } /@/ { $(NF + 1) = int($3 / 30) * 12 + int(($2 + 180) / 60) } 1`;

test('the truth passes every scorer, and every control trips its gates', async () => {
  const experiments = [
    {
      id: 'movies',
      dataset: [...protein, { use: 'cryoem/movies', movies: 2, size: 192, particles: 4 }],
      workflow: {
        ...copying(['ctf', 'picks', 'micrographs']),
        outputs: { ctf: 'true-ctf.star', picks: 'true-particles.star', micrographs: '*.mrc' },
      },
      scorers: ['cryoem/score-ctf', 'cryoem/score-micrographs', { use: 'cryoem/score-picks', radius_a: 20 }],
      gates: gatesOf({
        ...{ astigmatism_error_max_a: { max: 500 }, phase_error_max_deg: { max: 10 }, micrograph_margin: { min: 0.5 } },
        ...{ pick_precision: { min: 0.9 }, centring_error_rms_a: { max: 5 } },
      }),
    },
    {
      id: 'particles',
      dataset: [...protein, { use: 'cryoem/trajectory', views: 300, frames: 1 }],
      workflow: [
        { ...copying(['poses', 'map']), outputs: { poses: 'true-poses.star', map: 'map.mrc' } },
        {
          use: 'command',
          run: [
            'sh',
            '-c',
            'awk "$0" "$1" > classes.star',
            CLASSIFY.replaceAll('{', '{{').replaceAll('}', '}}'),
            '{in.poses}',
          ],
          outputs: { classes: 'classes.star' },
        },
      ],
      scorers: ['cryoem/fsc', 'cryoem/score-poses', 'cryoem/score-classes'],
      gates: gatesOf({
        ...{ fsc_least_to_half_nyquist: { min: 0.99 }, posed_share: { min: 0.9 } },
        ...{ class_spread_median_deg: { max: 25 }, classified_share: { min: 0.8 } },
      }),
    },
    {
      id: 'atoms',
      dataset: { use: 'cryoem/model', nanoparticle_a: 14 },
      workflow: { ...copying(['model']), outputs: { atoms: 'model.pdb' } },
      scorers: ['cryoem/score-atoms'],
      gates: gatesOf({ atom_recall: { min: 0.9 }, atom_precision: { min: 0.9 }, atom_error_rms_a: { max: 0.75 } }),
    },
  ];
  const { findings } = JSON.parse((await catalogue(experiments).cli(['audit', '--json', '--jobs', '2'])).stdout);
  expect(findings.filter(({ outcome }) => outcome !== 'tripped')).toEqual([]);
  expect(findings).toHaveLength(12);
});
