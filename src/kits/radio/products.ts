// The roles that `radio/find` writes, their files, and its metrics.
import type { MetricSpec } from '../../core/metric.js';

const FILE_NAMES = {
  sources: 'sources.fits',
  gaussians: 'gaussians.fits',
  rms: 'rms.fits',
  mask: 'mask.fits',
  diagnostics: 'diagnostics.json',
  background: 'background.fits',
  model: 'model.fits',
  residual: 'residual.fits',
  'sources-csv': 'sources.csv',
  'gaussians-csv': 'gaussians.csv',
  'sources-votable': 'sources.vot',
  'gaussians-votable': 'gaussians.vot',
  regions: 'gaussians.reg',
  'sky-model': 'sky-model.txt',
  preview: 'preview.png',
  'flat-rms': 'flat-rms.fits',
  forced: 'forced.fits',
  'mean-image': 'mean-image.fits',
};

export type FindRole = keyof typeof FILE_NAMES;

export const USUAL_ROLES = ['sources', 'gaussians', 'rms', 'mask', 'diagnostics'] as const satisfies FindRole[];

/** Written when there is a flat-noise image, a list of positions, or a cube. */
export const OCCASIONAL_ROLES = ['flat-rms', 'forced', 'mean-image'] as const satisfies FindRole[];

export const EXPORTED_ROLES = {
  background: ['background'],
  model: ['model'],
  residual: ['residual'],
  csv: ['sources-csv', 'gaussians-csv'],
  votable: ['sources-votable', 'gaussians-votable'],
  ds9: ['regions'],
  'sky-model': ['sky-model'],
  preview: ['preview'],
} satisfies Record<string, FindRole[]>;

export type Export = keyof typeof EXPORTED_ROLES;

export function fileNameOf(role: FindRole): string {
  return FILE_NAMES[role];
}

export const FIND_METRICS: Record<string, MetricSpec> = {
  islands: { summary: 'connected regions of emission', unit: '', better: 'neither' },
  unfitted_islands: { summary: 'islands that have no source', unit: '', better: 'lower', tolerance: 3 },
  sources: { summary: 'rows of sources.fits', unit: '', better: 'neither' },
  gaussians: { summary: 'rows of gaussians.fits', unit: '', better: 'neither' },
  median_rms_jy: { summary: 'the typical noise', unit: 'Jy/beam', better: 'neither' },
};
