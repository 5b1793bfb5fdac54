import * as z from 'zod';
import type { ResourceKind } from '../config.ts';
import { loadingShape } from '../source-settings.ts';
import { once, optional, quotingSchema, values } from './values.ts';

/** The semantic layer, and what else dbt keeps in properties files that has no part in a build. */
export const READ_PAST = ['version', 'anchors', 'metrics', 'semantic_models', 'saved_queries', 'functions'];

const CONSTRAINTS = ['not_null', 'unique', 'primary_key', 'foreign_key', 'check', 'custom'] as const;

/** Loading checks what is under `config:` setting by setting, and editors get a schema for it. */
// oxlint-disable-next-line typescript/explicit-function-return-type -- the types of entries are inferred from this
export function makePropertiesSchema(configOf: (kind: ResourceKind) => z.ZodType<Record<string, unknown>>) {
  const { text, texts, label, flag, oneOrMany, mapping, anything } = values();
  const named = { name: label, description: label.nullish() };
  const labels = { meta: mapping, tags: oneOrMany };
  const testList = z.array(z.union([text, mapping])).describe('Generic tests: a name, or a name with its arguments.');
  const tests = { data_tests: testList, tests: testList };

  const constraint = z.strictObject({
    type: z.enum(CONSTRAINTS),
    ...optional({ name: text, expression: text, columns: texts, to: text, to_columns: texts }),
    ...optional({ warn_unenforced: flag, warn_unsupported: flag }),
  });
  const constraints = z.array(constraint);
  const column = z.strictObject({
    ...named,
    ...optional({
      data_type: text,
      quote: flag,
      ...labels,
      config: z.strictObject(optional(labels)),
      constraints,
      ...tests,
    }),
    ...optional({ granularity: anything, dimension: anything, entity: anything }),
  });
  const columns = z.array(column);
  // oxlint-disable-next-line typescript/explicit-function-return-type -- as above
  const described = (kind: ResourceKind) => ({
    ...named,
    ...optional({ config: configOf(kind), ...labels, docs: mapping, group: text, columns, ...tests }),
  });

  const chosen = z.union([text, z.array(label)]);
  const choice = z.strictObject(optional({ include: chosen, exclude: z.array(label) }));
  const version = z.strictObject({
    v: label,
    ...optional({ defined_in: text, description: label, config: configOf('model'), docs: mapping, access: text }),
    ...optional({ deprecation_date: text, constraints, columns: z.array(z.union([column, choice])), ...tests }),
  });
  const model = z.strictObject({
    ...described('model'),
    ...optional({
      access: text,
      constraints,
      versions: z.array(version),
      latest_version: label,
      deprecation_date: text,
    }),
    ...optional({ time_spine: anything, semantic_model: anything, metrics: anything, derived_semantics: anything }),
    ...optional({ agg_time_dimension: anything, primary_entity: anything }),
  });

  const shared = {
    ...named,
    ...loadingShape,
    ...optional({ config: configOf('source'), ...labels, quoting: quotingSchema(), freshness: mapping }),
    ...optional({ loaded_at_field: text, loaded_at_query: text }),
  };
  const table = z.strictObject({ ...shared, ...optional({ identifier: label, external: mapping, columns, ...tests }) });
  const source = z.strictObject({
    ...shared,
    ...optional({ database: text, schema: label, loader: text, overrides: text, tables: z.array(table) }),
  });

  const fixture = optional({
    format: z.enum(['dict', 'csv', 'sql']),
    rows: z.union([text, z.array(mapping)]),
    fixture: text,
  });
  const unitTest = z.strictObject({
    ...named,
    model: text,
    given: z.array(z.strictObject({ input: text, ...fixture })).nullish(),
    expect: z.strictObject(fixture),
    ...optional({
      config: configOf('unit_test'),
      overrides: z.strictObject(optional({ macros: mapping, vars: mapping, env_vars: mapping })),
      versions: z.strictObject(optional({ include: z.array(label), exclude: z.array(label) })),
    }),
  });

  const owner = z.looseObject(optional({ name: text, email: oneOrMany }));
  const exposure = z.strictObject({
    ...named,
    type: z.enum(['dashboard', 'notebook', 'analysis', 'ml', 'application']),
    owner,
    ...optional({ label: text, url: text, maturity: z.enum(['low', 'medium', 'high']), depends_on: texts }),
    ...optional({ config: configOf('exposure'), ...labels }),
  });
  const macro = z.strictObject({
    ...named,
    ...optional({ meta: mapping, docs: mapping, config: z.strictObject(optional({ meta: mapping, docs: mapping })) }),
    arguments: z.array(z.strictObject({ ...named, type: text.nullish() })).nullish(),
  });

  return z.strictObject(
    optional({
      models: z.array(model),
      seeds: z.array(z.strictObject(described('seed'))),
      snapshots: z.array(z.strictObject({ ...described('snapshot'), relation: text.nullish() })),
      analyses: z.array(z.strictObject(described('analysis'))),
      data_tests: z.array(z.strictObject({ ...named, ...optional({ config: configOf('test'), ...labels }) })),
      sources: z.array(source),
      unit_tests: z.array(unitTest),
      exposures: z.array(exposure),
      groups: z.array(z.strictObject({ ...named, owner, ...optional({ config: mapping }) })),
      macros: z.array(macro),
    }),
  );
}

export const propertiesSchema = once(() => makePropertiesSchema(() => values().mapping));

type WrittenFile = z.output<ReturnType<typeof propertiesSchema>>;

/** One entry of a properties file's list, as the schema gives it. */
export type Written<Key extends keyof WrittenFile> = NonNullable<WrittenFile[Key]>[number];
