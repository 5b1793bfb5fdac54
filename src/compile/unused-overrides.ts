import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import { locateSite } from '../template/index.ts';
import type { Setup } from './setup.ts';

/** dbt calls these while it builds, so projects replace them. wh does that work in its own code. */
const NEVER_CALLED = new Set([
  'alter_column_comment',
  'alter_relation_comment',
  'build_snapshot_table',
  'collect_freshness',
  'create_csv_table',
  'create_schema',
  'get_delete_insert_merge_sql',
  'get_merge_sql',
  'get_unit_test_sql',
  'load_csv_rows',
  'reset_csv_table',
  'snapshot_merge_sql',
  'snapshot_staging_table',
]);

/** A warning for each of the project's macros that is meant to change how nodes are built, and doesn't. */
export function findUnusedOverrides({ project, engine, macros }: Setup): Diagnostic[] {
  const adapters = [...engine.dispatchNames, 'default'].join('|');
  const override = new RegExp(`^(?:(?:${adapters})__)?(\\w+)$`);
  const materialization = new RegExp(`^materialization_(seed|unit|clone)_(${adapters})$`);
  const files = project.packages[0].files.macros;
  return macros.namesIn(project.name).flatMap((name): Diagnostic[] => {
    const bare = override.exec(name)?.[1] ?? name;
    const macro = (NEVER_CALLED.has(bare) || materialization.test(name)) && macros.inNamespace(project.name, name);
    if (!macro || macro.inLibrary) return [];
    const call = new RegExp(`(?<!macro\\s+)\\b${bare}\\s*\\(`);
    if (files.some(({ text }) => call.test(text.replace(macro.text, '')))) return [];
    const message = `wh does this itself when it builds, and doesn't call this ${macro.block.kind}.`;
    return [{ code: 'unused-override', severity: 'warning', message, location: locateSite(macro.block.site) }];
  });
}
