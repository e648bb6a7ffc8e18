// The reference tables of components, made from their declarations.
import * as z from 'zod';
import type { Component, Contract } from '../core/component.js';

interface Parameter {
  name: string;
  required: boolean;
  default?: unknown;
  choices?: unknown[];
  description?: string;
}

export interface Description extends Pick<Component, 'name' | 'summary' | 'kinds'> {
  parameters: Parameter[];
  /** With the default parameters, or its sample. */
  contract: Contract;
}

export function describeComponent({ name, summary, kinds, parameters, contract, sample = {} }: Component): Description {
  const { data } = parameters.safeParse(sample);
  const described = Object.entries<z.ZodType>(parameters.shape).map(([key, schema]): Parameter => {
    const inner = schema instanceof z.ZodDefault || schema instanceof z.ZodOptional ? schema.unwrap() : schema;
    const absent = schema.safeParse(undefined);
    return {
      name: key,
      required: !absent.success,
      default: absent.data,
      choices: inner instanceof z.ZodEnum ? inner.options : undefined,
      description: schema.description,
    };
  });
  return { name, summary, kinds, parameters: described, contract: data ? contract(data) : {} };
}

function code(value: unknown): string {
  return `\`${typeof value === 'string' ? value : JSON.stringify(value)}\``;
}

function table(header: string[], rows: string[][]): string[] {
  if (rows.length === 0) return [];
  const escaped = [header, ...rows].map((row) => row.map((cell) => cell.replaceAll('|', '\\|')));
  const widths = header.map((_, column) => Math.max(...escaped.map((row) => row[column].length)));
  escaped.splice(
    1,
    0,
    widths.map((width) => '-'.repeat(width)),
  );
  return [escaped.map((row) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`).join('\n')];
}

function defaultOf({ required, default: value }: Parameter): string {
  if (required) return 'required';
  return value === undefined || /^(\[\]|\{\})$/.test(JSON.stringify(value)) ? '' : code(value);
}

function formatComponent({ name, summary, kinds, parameters, contract }: Description): string[] {
  const { reads, mayRead = {}, readsTruth, writes, mayWrite, writesTruth, metrics = {}, controls = {} } = contract;
  const roles = Object.entries({
    Reads: reads,
    'Reads the truth': readsTruth,
    'Reads from the reference': contract.readsReference,
    'May read': Object.keys(mayRead),
    'May read the truth': Object.keys(contract.mayReadTruth ?? {}),
    'May read from the reference': Object.keys(contract.mayReadReference ?? {}),
    Writes: writes,
    'May write': mayWrite,
    'Writes the truth': writesTruth,
  })
    .filter(([, names]) => names?.length)
    .map(([verb, names = []]) => `- ${verb}: ${names.map(code).join(', ')}`);
  const spoilers = Object.entries(controls).map(([control, { summary: effect, lowers = [], raises = [] }]) => {
    const aims = Object.entries({ min: lowers, max: raises }).filter(([, names]) => names.length > 0);
    return `- ${code(control)} ${effect}. It must trip ${aims.map(([sense, names]) => `a ${code(sense)} on ${names.map(code).join(', ')}`).join(' and ')}.`;
  });
  return [
    `## ${code(name)}`,
    `${summary.charAt(0).toUpperCase()}${summary.slice(1)}.`,
    [`- Serves as: ${kinds.join(', ')}`, ...roles].join('\n'),
    ...table(
      ['Parameter', 'Default', 'Meaning'],
      parameters.map((each) => [
        code(each.name),
        defaultOf(each),
        [each.choices?.map(code).join(', '), each.description].filter(Boolean).join(': '),
      ]),
    ),
    ...table(
      ['Metric', 'Better', 'Tolerance', 'Meaning'],
      Object.entries(metrics === 'open' ? {} : metrics).map(([metric, spec]) => [
        code(metric),
        spec.better,
        `${spec.tolerance ?? ''}`,
        spec.summary + (spec.unit ? ` [${spec.unit}]` : ''),
      ]),
    ),
    ...(spoilers.length > 0 ? ['Its negative controls:', spoilers.join('\n')] : []),
  ];
}

export function formatComponents(components: readonly Description[]): string {
  return `${components.flatMap(formatComponent).join('\n\n')}\n`;
}
