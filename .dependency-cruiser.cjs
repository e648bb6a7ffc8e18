// The layering table. A folder may import only from those listed before it.
const LAYERS = [
  'core',
  'io',
  'numerics',
  'download',
  'execute',
  'git',
  'records',
  'catalogue',
  'report',
  'run',
  'floors',
  'bench',
  'nightly',
  'web',
  'cli',
];
const OPEN_TO_KITS = ['core', 'io', 'numerics', 'download', 'execute'];

function forbid(name, from, to) {
  return { name, severity: 'error', from: { path: from }, to };
}

function onlyFrom(folders) {
  return { path: '^src/', pathNot: `^src/(${folders.join('|')})/` };
}

module.exports = {
  forbidden: [
    ...LAYERS.map((layer, index) =>
      forbid(`${layer}-imports-upwards`, `^src/${layer}/`, onlyFrom(LAYERS.slice(0, index + 1))),
    ),
    forbid('kits-stand-alone', '^src/kits/([^/]+)/', onlyFrom([...OPEN_TO_KITS, 'kits/$1'])),
    forbid('truth-never-uses-the-engine', '^src/kits/[^/]+/(simulate|score|formats|model)/', { path: '/engine/' }),
    forbid('the-engine-never-uses-truth', '^src/kits/[^/]+/engine/', { path: '^src/kits/[^/]+/(simulate|score)/' }),
    forbid('core-is-pure', '^src/core/', { dependencyTypes: ['core'] }),
    forbid('kernels-are-only-compiled', '^src/(?!numerics/kernels/)', { path: '^src/numerics/kernels/' }),
    forbid('no-cycles-at-run-time', '^src/', {
      circular: true,
      viaOnly: { dependencyTypesNot: ['type-only', 'dynamic-import'] },
    }),
    forbid('imports-resolve', '^src/', { couldNotResolve: true }),
  ],
  options: {
    tsPreCompilationDeps: true,
    doNotFollow: { path: 'node_modules' },
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default'] },
  },
};
