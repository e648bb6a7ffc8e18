import { type Command, InvalidArgumentError, Option } from 'commander';
import * as z from 'zod';
import { listPaths } from '../core/artifact.js';
import type { Component } from '../core/component.js';
import { formatValue } from '../core/gate.js';
import type { Kit } from '../core/registry.js';
import { compileSparingly } from '../execute/compiler.js';
import { type CallResult, callComponent } from '../execute/in-process.js';
import { shortPath } from '../io/files.js';
import { formatColumns } from '../report/columns.js';
import { interruptSignal, MEMORY_OPTION, numbersOrNull, printResult, wholeNumberFrom } from './terminal.js';

/** Gives each of a kit's components a command, made from its declaration. */
export async function addKitCommands(group: Command, kit: Kit, kits: readonly Kit[]): Promise<void> {
  for (const component of await kit.components()) addCommand(group, component, kits);
}

function addCommand(group: Command, component: Component, kits: readonly Kit[]): void {
  const command = group.command(component.name.split('/')[1]).description(component.summary);
  const {
    reads = [],
    readsTruth = [],
    mayRead = {},
    writes,
    writesTruth,
  } = component.contract(component.parameters.parse({}, { jitless: true }));
  for (const role of reads) command.argument(`<${role}>`);
  for (const role of readsTruth) command.argument(`<true-${role}>`);
  const optionalInputs = new Map(
    Object.entries(mayRead).map(([role, purpose]) => [role, new Option(`--${role} <file>`, purpose)]),
  );
  if (writes || writesTruth) {
    command.requiredOption('--out <folder>', 'the folder for the products, new or empty');
    command.option('--threads <n>', 'threads to use (default: all cores)', wholeNumberFrom(1));
    command.option(...MEMORY_OPTION);
  }
  if (component.kinds.includes('dataset')) command.option('--seed <n>', 'the random seed', wholeNumberFrom(0), 1);
  const parameters = new Map(
    Object.entries(component.parameters.shape).map(([name, schema]) => [name, toOption(name, schema)]),
  );
  for (const option of [...optionalInputs.values(), ...parameters.values()]) command.addOption(option);

  command.action(async () => {
    const flags = command.optsWithGlobals();
    const given = <Value>(options: Map<string, Option>): Record<string, Value> =>
      Object.fromEntries(
        [...options]
          .map(([name, option]) => [name, flags[option.attributeName()]])
          .filter(([, value]) => value !== undefined),
      );
    const positional = (roles: readonly string[], first: number): Record<string, string> =>
      Object.fromEntries(roles.map((role, index) => [role, command.args[first + index]]));
    compileSparingly();
    const result = await callComponent(kits, component, {
      parameters: given(parameters),
      inputs: { ...positional(reads, 0), ...given<string>(optionalInputs) },
      truth: positional(readsTruth, reads.length),
      out: flags.out,
      threads: flags.threads,
      memory: flags.memory,
      seed: flags.seed,
      signal: interruptSignal(),
    });
    printResult(flags.json, { metrics: numbersOrNull(result.metrics), outputs: result.outputs }, () =>
      formatResult(result),
    );
  });
}

function toOption(name: string, schema: z.ZodType): Option {
  const fallback = schema instanceof z.ZodDefault ? ` (default: ${JSON.stringify(schema.def.defaultValue)})` : '';
  const inner = schema instanceof z.ZodDefault ? schema.unwrap() : schema;
  const choices = inner instanceof z.ZodEnum ? inner.options.join('|') : 'value';
  return new Option(`--${name.replaceAll('_', '-')} <${choices}>`, `${schema.description}${fallback}`).argParser(
    (text, earlier) =>
      // A list may be given in parts.
      earlier !== undefined && schema.safeParse([]).success ? [earlier, parseValue(text)].flat() : parseValue(text),
  );
}

/** A word or a number, several with commas between them, or JSON. */
function parseValue(text: string): unknown {
  if (/^[[{]/.test(text)) {
    try {
      return JSON.parse(text);
    } catch {
      throw new InvalidArgumentError('A list or a map must be written as JSON.');
    }
  }
  const items = text
    .split(',')
    .map((part) => (part.trim() && !Number.isNaN(Number(part)) ? Number(part) : part.trim()));
  return items.length === 1 ? items[0] : items;
}

function formatResult({ metrics, outputs }: CallResult): string {
  return formatColumns([
    ...Object.entries(metrics).map(([name, value]) => [
      name,
      typeof value === 'number' ? formatValue(value) : `unavailable: ${value.unavailable}`,
    ]),
    ...Object.values(outputs)
      .flatMap(listPaths)
      .map((path) => ['wrote', shortPath(path, process.cwd())]),
  ]);
}
