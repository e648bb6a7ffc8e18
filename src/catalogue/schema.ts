// The JSON Schema of a catalogue file. It guides an editor; `truthgate check` has the last word.
import * as z from 'zod';
import type { Registry } from '../core/registry.js';
import type { EXPERIMENT_KEYS, OVERRIDE_KEYS } from './experiments.js';
import { settings } from './settings.js';
import type { STEP_KEYS } from './steps.js';
import { benchSchema } from './timing.js';

type Schema = Record<string, unknown>;
type Described<Keys extends readonly string[]> = Record<Keys[number], [description: string, schema: Schema]>;

const PLACEHOLDER = { $ref: '#/definitions/placeholder' };
const STEPS = { $ref: '#/definitions/steps' };

/** A placeholder may stand for a value of any type. */
function convert(schema: z.ZodType): Schema {
  const { $schema: _, ...converted } = z.toJSONSchema(schema, {
    target: 'draft-7',
    io: 'input',
    unrepresentable: 'any',
    override({ jsonSchema, path }) {
      const takesAnyText = jsonSchema.type === 'string' && !jsonSchema.pattern && !jsonSchema.enum;
      if (
        !jsonSchema.type ||
        takesAnyText ||
        path.at(-1) === 'propertyNames' ||
        (schema instanceof z.ZodObject && path.length === 0)
      )
        return;
      const { description, default: fallback, ...exact } = jsonSchema;
      for (const key of Object.keys(exact)) delete jsonSchema[key];
      jsonSchema.anyOf = [exact, PLACEHOLDER];
    },
  });
  return converted;
}

function mapOf(values: Schema): Schema {
  return { type: ['object', 'null'], additionalProperties: values };
}

function listOf(items: Schema): Schema {
  return { type: ['array', 'null'], items };
}

function properties(described: Record<string, [string, Schema]>): Schema {
  return Object.fromEntries(
    Object.entries(described).map(([key, [description, schema]]) => [
      key,
      { description, ...('$ref' in schema ? { allOf: [schema] } : schema) },
    ]),
  );
}

function strictMap(described: Record<string, [string, Schema]>, required: string[] = []): Schema {
  return { type: 'object', properties: { ...properties(described), '<<': {} }, required, additionalProperties: false };
}

function stepSchema(registry: Registry): Schema {
  const keys: Described<typeof STEP_KEYS> = {
    use: [
      'A component: built in, of a plug-in, or named in the catalogue',
      { type: 'string', examples: [...registry.keys()] },
    ],
    as: ['Names the step, and prefixes its metrics', convert(settings.as)],
    in: ['Reads a role from a chosen step: {ROLE: STEP.ROLE}', convert(settings.in)],
    reveal: ['Truth roles that this workflow step may see', convert(settings.reveal)],
    optional: ['Leaves this scorer out when what it reads is absent', convert(settings.flag)],
    of: ['What this scorer judges', convert(settings.of)],
    against: ['What it judges against', convert(settings.against)],
    workdir: ['shared keeps one folder for several steps', convert(settings.workdir)],
    env: ['Variables for its programs', convert(settings.env)],
    requires: ['What it cannot run without', convert(settings.requires)],
  };
  const inherited = Object.fromEntries([...Object.keys(keys), '<<'].map((key) => [key, {}]));
  const byComponent = Array.from(registry.values(), ({ name, summary, parameters }) => ({
    if: { properties: { use: { const: name } }, required: ['use'] },
    // No parameter is required here, because a named component may leave it to the step that uses it.
    // biome-ignore lint/suspicious/noThenProperty: a keyword of JSON Schema
    then: {
      description: summary,
      properties: { ...inherited, ...(convert(parameters).properties as Schema) },
      additionalProperties: false,
    },
  }));
  return { type: 'object', properties: properties(keys), allOf: byComponent };
}

export function catalogueSchema(registry: Registry): Schema {
  const gate = { anyOf: [convert(settings.gate), PLACEHOLDER] };
  const control = {
    type: 'object',
    properties: properties({
      description: ['What it spoils', { type: 'string' }],
      trips: ['The metrics whose gates must then fail (default: all)', convert(settings.names)],
      matrix: ['Other values for axes of the matrix', { type: 'object' }],
      env: ['Other variables', convert(settings.env)],
      spoil: ['A step that runs after the workflow and spoils its result', STEPS],
    }),
  };
  const override: Described<typeof OVERRIDE_KEYS> = {
    when: ['The cells that it applies to', { type: 'object' }],
    gates: [
      'Floors on metrics',
      mapOf({ anyOf: [{ $ref: '#/definitions/gate' }, listOf({ $ref: '#/definitions/gate' })] }),
    ],
    metrics: ['How to read a change in a metric', mapOf(convert(settings.trait))],
    controls: [
      "Changes that must fail a gate, by name; false switches off a scorer's",
      mapOf({ anyOf: [control, { const: false }] }),
    ],
    expect: ['A known failure', convert(settings.expect)],
  };
  const { when, ...judging } = override;
  const experiment: Described<typeof EXPERIMENT_KEYS> = {
    id: ['Names the experiment and its folder', { type: ['string', 'number'] }],
    description: ['Shown by list', { type: 'string' }],
    labels: ['For --label', convert(settings.names)],
    matrix: ['A list of values for each axis', mapOf({ type: 'array' })],
    exclude: ['Cells to leave out', listOf(when[1])],
    seed: ['The first seed (default: 1)', convert(settings.seed)],
    seeds: ['Runs this many seeds, and judges them together', convert(settings.seeds)],
    threads: ['The cores that it uses', convert(settings.threads)],
    exclusive: ['Runs it alone', convert(settings.flag)],
    timeout: ['Such as 90s or 1h30m', convert(settings.timeout)],
    memory: ["What a built-in engine's threads must fit, such as 512MiB", convert(settings.memory)],
    env: ['Variables for its programs', convert(settings.env)],
    requires: ['What it cannot run without', convert(settings.requires)],
    needs: ['Experiments that its scorers read', convert(settings.names)],
    workdir: ['shared runs all workflow steps in one folder', convert(settings.workdir)],
    dataset: ['Makes the inputs and the truth', STEPS],
    database: ['Makes further inputs', STEPS],
    reference: ['Another workflow to compare with, whose outputs are cached', STEPS],
    workflow: ['The thing under test', STEPS],
    scorers: ['Turn outputs and truth into metrics', STEPS],
    ...judging,
    overrides: ['Changes for some cells of the matrix', listOf(strictMap(override, ['when']))],
    bench: ['A speed comparison that joins the verdict', convert(benchSchema)],
    profile: [
      'A fit of costs over the matrix',
      {
        anyOf: [
          { type: 'null' },
          strictMap({
            size: ["Each cell's size", convert(z.number())],
            unit: ['Its unit', { type: 'string' }],
            gates: judging.gates,
            expect: judging.expect,
          }),
        ],
      },
    ],
  };
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'truthgate catalogue',
    ...strictMap({
      plugins: ['Modules or packages that export components', { type: ['array', 'string'], items: { type: 'string' } }],
      components: ['Steps that can be used by name', mapOf(STEPS)],
      experiments: ['The experiments', listOf(strictMap(experiment, ['id']))],
    }),
    definitions: {
      placeholder: { type: 'string', pattern: String.raw`\{[\w.+-]+\}` },
      gate,
      step: { anyOf: [{ type: 'string', examples: [...registry.keys()] }, stepSchema(registry)] },
      steps: { anyOf: [{ $ref: '#/definitions/step' }, listOf({ $ref: '#/definitions/step' })] },
    },
  };
}
