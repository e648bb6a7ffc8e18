import { resolve } from 'node:path';
import { mapPaths, type Paths } from '../core/artifact.js';
import type { Component, Context, Implementation, Products } from '../core/component.js';
import { StageError } from '../core/errors.js';
import { type Measurement, measured } from '../core/metric.js';

type Parameters = Record<string, unknown>;

/** Runs a loaded component, on a spoiled input if a control is named. */
export async function perform(
  component: Component,
  implementation: Implementation<Parameters>,
  parameters: Parameters,
  context: Context,
  control?: string,
): Promise<Products> {
  const inputs = { ...context.inputs };
  if (control) {
    const role = component.contract(parameters).controls?.[control].spoils ?? '';
    if (!implementation.spoil) throw new StageError('crash', `${component.name} declares controls, but has no "spoil"`);
    inputs[role] = inFolder(await implementation.spoil(control, parameters, context), context);
  }
  const {
    outputs = {},
    truth = {},
    metrics = {},
    figures,
    ...rest
  } = (await implementation.run(parameters, { ...context, inputs })) ?? {};
  return {
    ...rest,
    outputs: mapValues(outputs, (paths) => inFolder(paths, context)),
    truth: mapValues(truth, (paths) => inFolder(paths, context)),
    figures: figures?.map((figure) => ({ ...figure, image: figure.image && resolve(context.folder, figure.image) })),
    metrics: mapValues(metrics, toMeasurement),
  };
}

function mapValues<From, To>(record: Record<string, From>, change: (value: From) => To): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value)]));
}

function inFolder(paths: Paths, { folder }: Context): Paths {
  return mapPaths(paths, (path) => resolve(folder, path));
}

/** A plug-in in plain JavaScript may give anything. */
function toMeasurement(value: Measurement): Measurement {
  if (typeof value === 'number') return measured(value);
  return { unavailable: value?.unavailable ?? `${JSON.stringify(value)} is not a number` };
}
