import type { Kit } from './core/registry.js';
import { cryoemKit } from './kits/cryoem/kit.js';
import { genericKit } from './kits/generic/kit.js';
import { proteomicsKit } from './kits/proteomics/kit.js';
import { radioKit } from './kits/radio/kit.js';

export const kits: readonly Kit[] = [genericKit, radioKit, cryoemKit, proteomicsKit];
