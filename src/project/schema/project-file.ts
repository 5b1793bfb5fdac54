import * as z from 'zod';
import { isTimeZone, parseDay } from '../../calendar/day.ts';
import { BEHAVIOURS } from '../behaviour.ts';
import type { ResourceKind } from '../config.ts';
import { webhookSchema } from './notify.ts';
import { once, optional, quotingSchema, values } from './values.ts';

export const INDIRECT_SELECTIONS = ['eager', 'cautious', 'buildable', 'empty'] as const;

/** The keys that hold settings by folder. */
export const FOLDER_KEYS = {
  models: 'model',
  seeds: 'seed',
  snapshots: 'snapshot',
  analyses: 'analysis',
  sources: 'source',
  tests: 'test',
  data_tests: 'test',
  unit_tests: 'unit_test',
  exposures: 'exposure',
} as const satisfies Record<string, ResourceKind>;

/** Keys of `dbt_project.yml` about things that wh doesn't have, such as log files and the semantic layer. */
export const DBT_ONLY_KEYS = [
  'asset-paths',
  'dbt-cloud',
  'function-paths',
  'functions',
  'log-path',
  'metrics',
  'query-comment',
  'require-dbt-version',
  'saved-queries',
  'semantic-models',
];

export const FLAG_NAMES = [...Object.keys(BEHAVIOURS), 'indirect_selection'];

export const flagsSchema = once(() => {
  const switches = Object.entries(BEHAVIOURS).map(([name, text]) => [name, values().flag.describe(text)] as const);
  const indirect = z.enum(INDIRECT_SELECTIONS).describe('Which tests come with the models that are selected.');
  return z.strictObject(optional({ ...Object.fromEntries(switches), indirect_selection: indirect }));
});

/** Targets, flags and the settings of folders are checked apart. */
export const projectFileSchema = once(() => {
  const { text, texts, label, flag, mapping, anything } = values();
  const folders = (holds: string, standard: string): typeof texts =>
    texts.describe(`The folders that hold ${holds}; ${standard} by default.`);
  const day = label.refine((written) => parseDay(written) !== undefined, 'write a day as 2022-06-08');
  const hook = z.union([text, z.object({ sql: text })]);
  const hooks = z.union([hook, z.array(hook)]);
  const trees = Object.fromEntries(Object.keys(FOLDER_KEYS).map((key) => [key, mapping]));
  return z.strictObject({
    name: text
      .refine(
        (name) => /^[\p{L}_][\p{L}\d_]*$/u.test(name),
        "use letters, digits and underscores, and don't start with a digit",
      )
      .describe('The name of the project.'),
    ...optional({
      version: label.describe('A version of your own, for people to read.'),
      'config-version': z.literal(2),
      timezone: text
        .refine(isTimeZone, 'name a zone such as Asia/Shanghai or UTC')
        .describe('The time zone of business days; UTC by default.'),
      start_date: day.describe('The first day to build.'),
      end_date: day.describe('The last day to build; yesterday by default.'),
      vars: mapping.describe('Values for var().'),
      flags: mapping.describe('Behaviours to switch on or off.'),
      target: text.describe('The target to use when --target names none.'),
      targets: mapping.describe('The databases to build in, by name.'),
      profile: text.describe('An entry of profiles.yml to take the targets from.'),
      'model-paths': folders('models', 'models'),
      'seed-paths': folders('seeds', 'seeds'),
      'macro-paths': folders('macros', 'macros'),
      'snapshot-paths': folders('snapshots', 'snapshots'),
      'test-paths': folders('tests', 'tests'),
      'analysis-paths': folders('analyses', 'analyses'),
      'docs-paths': folders('doc blocks', 'all of these'),
      'target-path': text.describe('Where compiled SQL and artifacts are written; target by default.'),
      'packages-install-path': text.describe('Where wh deps installs; dbt_packages by default.'),
      'clean-targets': texts.describe('The folders that wh clean removes.'),
      'on-run-start': hooks.describe('SQL to run before anything is built.'),
      'on-run-end': hooks.describe('SQL to run after everything is built.'),
      notify: z
        .union([webhookSchema(), z.array(webhookSchema())])
        .describe('Webhooks that are told when a run fails, and when it recovers.'),
      'restrict-access': flag.describe('Other packages may refer only to the public models of this one.'),
      quoting: quotingSchema().describe('Which parts of names are quoted.'),
      dispatch: z
        .array(z.strictObject({ macro_namespace: text, search_order: texts }))
        .describe('For a namespace, the packages that adapter.dispatch searches.'),
      anchors: anything.describe('A place for YAML anchors.'),
      ...(trees as Record<keyof typeof FOLDER_KEYS, typeof mapping>),
    }),
  });
});

export type ProjectSettings = z.output<ReturnType<typeof projectFileSchema>>;
