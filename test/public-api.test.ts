import { join } from 'node:path';
import ts from 'typescript';
import { expect, test } from 'vitest';
import * as library from '../dist/index.js';
import { catalogue, ROOT, shell } from './support/workspace.js';

test('the public API is the one that is pinned', () => {
  const entries = ['src/index.ts', 'src/radio.ts', 'src/cryoem.ts', 'src/proteomics.ts'];
  const options = { module: ts.ModuleKind.NodeNext, strict: true, types: ['node'] };
  const program = ts.createProgram(
    entries.map((entry) => join(ROOT, entry)),
    options,
  );
  const checker = program.getTypeChecker();
  const describe = (exported) => {
    const symbol = exported.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
    if (symbol.flags & ts.SymbolFlags.Function)
      return checker.typeToString(checker.getTypeOfSymbol(symbol), undefined, ts.TypeFormatFlags.NoTruncation);
    const type = checker.getDeclaredTypeOfSymbol(symbol);
    if (type.isUnion())
      return type.types
        .map((member) => checker.typeToString(member))
        .sort()
        .join(' | ');
    return `{${type
      .getProperties()
      .map(({ name }) => name)
      .filter((name) => !name.startsWith('#'))
      .sort()
      .join(', ')}}`;
  };
  const api = entries.map((entry) => {
    const module = checker.getSymbolAtLocation(program.getSourceFile(join(ROOT, entry)));
    return [
      entry,
      Object.fromEntries(checker.getExportsOfModule(module).map((symbol) => [symbol.name, describe(symbol)])),
    ];
  });
  expect(Object.fromEntries(api)).toMatchSnapshot();
});

test('the library checks and runs a catalogue', async () => {
  const space = catalogue([
    { id: 'a', workflow: shell('echo x 2 > metrics.tsv'), gates: { x: { max: 1, because: 'b' } } },
  ]);
  const dir = space.path('experiments');
  expect(await library.checkCatalogue({ dir })).toEqual(['a']);
  await expect(library.checkCatalogue({ dir, ids: ['b'] })).rejects.toBeInstanceOf(library.CatalogueError);
  const events = [];
  const { summary } = await library.runCatalogue({
    dir,
    out: space.path('run'),
    onProgress: (event) => events.push(event.stage ?? event.result.status),
  });
  expect(summary.status).toBe('failed');
  expect(events).toEqual(['workflow', 'failed']);
});
