// The JSON Schemas in schemas/, made from the validators. `npx vitest run schemas --update` writes them.
import * as z from 'zod';
import type { ResourceKind } from '../src/project/config.ts';
import { duckDbTargetSchema } from '../src/project/schema/duckdb-target.ts';
import { flagsSchema, FOLDER_KEYS, projectFileSchema } from '../src/project/schema/project-file.ts';
import { makePropertiesSchema, READ_PAST } from '../src/project/schema/properties.ts';
import { settings, SYNONYMS } from '../src/project/schema/settings.ts';
import { sparkTarget } from '../src/project/spark-target.ts';

const jinja = z
  .string()
  .regex(/\{[{%]/)
  .meta({ id: 'jinja' });

/** A text setting may hold Jinja anyway. */
function orJinja(schema: z.ZodType, description = schema.description): z.ZodType {
  const either = z.union([schema, jinja]).nullish();
  return description === undefined ? either : either.describe(description);
}

function withJinja({ shape }: z.ZodObject): z.ZodObject {
  const inner = (schema: z.ZodType): z.ZodType =>
    schema instanceof z.ZodOptional || schema instanceof z.ZodNullable ? inner(schema.unwrap() as z.ZodType) : schema;
  return z.strictObject(
    Object.fromEntries(Object.entries(shape).map(([key, schema]) => [key, orJinja(inner(schema))])),
  );
}

const settingSchemas = new Map(
  [...settings()].map(([name, { schema, description }]) => [name, orJinja(schema).meta({ id: name, description })]),
);

function settingsOf(kind: ResourceKind, prefixes: readonly string[]): Record<string, z.ZodType> {
  const spellings = [...[...settings().keys()].map((name) => [name, name] as const), ...SYNONYMS];
  const entries = spellings
    .filter(([, name]) => settings().get(name)?.kinds.includes(kind))
    .flatMap(([spelling, name]) => prefixes.map((prefix) => [prefix + spelling, settingSchemas.get(name)]));
  return Object.fromEntries(entries);
}

function byKind<T>(make: (kind: ResourceKind) => T): (kind: ResourceKind) => T {
  const made = new Map<ResourceKind, T>();
  return (kind) => made.get(kind) ?? (made.set(kind, make(kind)).get(kind) as T);
}

function projectSchema(): z.ZodType {
  const folderOf = byKind((kind) => {
    const below: z.ZodType = z.lazy(() => folder).nullable();
    const folder: z.ZodType = z
      .object(settingsOf(kind, ['+', '']))
      .catchall(below)
      .meta({ id: `${kind}_folder` });
    return folder;
  });
  const own = projectFileSchema();
  return withJinja(own).extend({
    name: own.shape.name,
    flags: withJinja(flagsSchema()).nullish(),
    targets: z
      .record(z.string(), z.union([withJinja(duckDbTargetSchema()), withJinja(sparkTarget)]).nullable())
      .nullish(),
    ...Object.fromEntries(Object.entries(FOLDER_KEYS).map(([key, kind]) => [key, folderOf(kind).nullish()])),
  });
}

function propertiesSchema(): z.ZodType {
  const configOf = byKind((kind) => z.strictObject(settingsOf(kind, [''])).meta({ id: `${kind}_config` }));
  return makePropertiesSchema(configOf).extend(
    Object.fromEntries(READ_PAST.map((key) => [key, z.unknown().optional()])),
  );
}

/** Each schema by the name of its file. */
export function jsonSchemas(): Record<string, object> {
  const convert = (title: string, schema: z.ZodType): object =>
    z.toJSONSchema(schema.meta({ title }), { io: 'input', target: 'draft-7' });
  return {
    'project.schema.json': convert('project.yml of wh', projectSchema()),
    'properties.schema.json': convert('A properties file of wh', propertiesSchema()),
  };
}
