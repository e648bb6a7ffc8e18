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

type Files = () => Record<string, string>;

/** Gives each of a kit's components a command, made from its declaration. */
export async function addKitCommands(group: Command, kit: Kit, kits: readonly Kit[]): Promise<void> {
  for (const component of await kit.components()) addCommand(group, component, kits);
}

function addCommand(group: Command, component: Component, kits: readonly Kit[]): void {
  const command = group.command(component.name.split('/')[1]).description(component.summary);
  const contract = component.contract(component.parameters.parse(component.sample ?? {}, { jitless: true }));
  const addTruth = (): Files => addRoles(command, 'true-', contract.readsTruth, contract.mayReadTruth);
  const earlyTruth = component.truthFirst ? addTruth() : undefined;
  const sides = [
    addRoles(command, '', contract.reads, contract.mayRead),
    earlyTruth ?? addTruth(),
    addRoles(command, 'reference-', contract.readsReference, contract.mayReadReference),
  ];
  const mustWrite = Boolean(contract.writes || contract.writesTruth);
  if (mustWrite || contract.mayWrite) {
    command.addOption(
      new Option('--out <folder>', 'the folder for the products, new or empty').makeOptionMandatory(mustWrite),
    );
    command.option('--threads <n>', 'threads to use (default: all cores)', wholeNumberFrom(1));
    command.option(...MEMORY_OPTION);
  }
  if (component.kinds.includes('dataset') || component.kinds.includes('database'))
    command.option('--seed <n>', 'the random seed', wholeNumberFrom(0), 1);
  const parameters = new Map(
    Object.entries(component.parameters.shape).map(([name, schema]) => [name, toOption(name, schema)]),
  );
  for (const option of parameters.values()) command.addOption(option);

  command.action(async () => {
    const flags = command.optsWithGlobals();
    const [inputs, truth, reference] = sides.map((filesOf) => filesOf());
    compileSparingly();
    const result = await callComponent(kits, component, {
      parameters: givenValues(command, parameters),
      inputs,
      truth,
      reference,
      out: flags.out,
      threads: flags.threads,
      memory: flags.memory,
      seed: flags.seed,
      signal: interruptSignal(),
    });
    for (const warning of result.warnings ?? []) process.stderr.write(`warning: ${warning}\n`);
    printResult(flags.json, { metrics: numbersOrNull(result.metrics), outputs: result.outputs }, () =>
      formatResult(result),
    );
  });
}

function givenValues<Value>(command: Command, options: Map<string, Option>): Record<string, Value> {
  const entries = Array.from(options, ([name, option]) => [name, command.getOptionValue(option.attributeName())]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** An argument for each role that is needed, and a flag for each other. The returned function gives their files. */
function addRoles(
  command: Command,
  prefix: string,
  needed: readonly string[] = [],
  others: Record<string, string> = {},
): Files {
  const first = command.registeredArguments.length;
  for (const role of needed) command.argument(`<${prefix}${role}>`);
  const options = new Map(
    Object.entries(others).map(([role, purpose]) => [role, new Option(`--${prefix}${role} <file>`, purpose)]),
  );
  for (const option of options.values()) command.addOption(option);
  return () => ({
    ...Object.fromEntries(needed.map((role, index) => [role, command.args[first + index]])),
    ...givenValues<string>(command, options),
  });
}

function toOption(name: string, schema: z.ZodType): Option {
  const fallback = schema instanceof z.ZodDefault ? ` (default: ${JSON.stringify(schema.def.defaultValue)})` : '';
  const inner = schema instanceof z.ZodDefault || schema instanceof z.ZodOptional ? schema.unwrap() : schema;
  const choices = inner instanceof z.ZodEnum ? inner.options.join('|') : 'value';
  const value = inner instanceof z.ZodBoolean ? '[true|false]' : `<${choices}>`;
  const option = new Option(`--${name.replaceAll('_', '-')} ${value}`, `${schema.description}${fallback}`);
  if (inner instanceof z.ZodString) return option;
  // A list may be given in parts.
  return option.argParser((text, earlier) =>
    earlier !== undefined && schema.safeParse([]).success ? [earlier, parseValue(text)].flat() : parseValue(text),
  );
}

/** True, false, a word or a number, several with commas between them, or JSON. */
function parseValue(text: string): unknown {
  if (/^(true|false)$/i.test(text)) return text.toLowerCase() === 'true';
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
