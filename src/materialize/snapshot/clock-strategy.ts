import { WhError } from '../../diagnostics/diagnostic.ts';
import { locate } from '../../diagnostics/location.ts';
import type { ModelNode } from '../../compile/node.ts';
import type { Dialect } from '../../engine/engine.ts';
import { findColumn, type Column } from '../../engine/relation.ts';
import { cellToText } from '../../engine/result.ts';
import { listOf, type OneOrMany } from '../../project/config.ts';
import type { Build } from '../build.ts';

/** The aliases in `Strategy.changed`. Users' own strategies may spell them out, so they are dbt's. */
export const OLD = 'snapshotted_data';
export const NEW = 'source_data';

/** How a snapshot tells its rows and their versions apart. All of it is SQL, over the select's columns. */
export interface ClockStrategy {
  readonly keys: readonly string[];
  readonly updatedAt: string;
  readonly versionId: string;
  /** Whether the row `NEW` supersedes the version `OLD`. */
  readonly changed: string;
  readonly hardDeletes: 'ignore' | 'invalidate' | 'new_record';
}

export interface SnapshotFacts {
  readonly select: string;
  readonly columns: readonly Column[];
  /** Undefined on the first build. */
  readonly stored: readonly Column[] | undefined;
  /** The time of the row that the version `OLD` was made from. */
  readonly storedTime: string;
  readonly now: string;
}

export async function clockStrategyOf(build: Build<ModelNode>, facts: SnapshotFacts): Promise<ClockStrategy> {
  const { config } = build.node;
  const keys = listOf(config.unique_key);
  const updatedAt = config.updated_at ?? facts.now;
  const builtIn = (changed: string): ClockStrategy => ({
    keys,
    updatedAt,
    versionId: rowDigest([...keys, updatedAt], build.session.dialect),
    changed,
    hardDeletes: config.hard_deletes ?? (config.invalidate_hard_deletes ? 'invalidate' : 'ignore'),
  });
  if (config.strategy === 'timestamp') return builtIn(isNewer(build, facts));
  if (config.strategy === 'check') return builtIn(await checkedColumnsDiffer(build, facts));
  return ownStrategy(build, facts);
}

/** The same digest as dbt's, so that either tool can carry on a table that the other began. */
export function rowDigest(expressions: readonly string[], dialect: Dialect): string {
  const texts = expressions.map((expression) => `coalesce(cast(${expression} as ${dialect.typeName('varchar')}), '')`);
  return `md5(${texts.join(` || '|' || `)})`;
}

/** The time as a literal, read once so that every statement of a build agrees on it. */
export async function readClock({ node, compiler, session, renderOptions }: Build<ModelNode>): Promise<string> {
  const clock = await compiler.callMacro('snapshot_get_time', {}, node, renderOptions);
  const { columns, rows } = await session.query(`select ${clock}\n`);
  return `cast(${session.dialect.quoteText(cellToText(rows[0]?.[0] ?? null))} as ${columns[0]?.type})`;
}

/** In dbt nothing is newer than a version without a time, so its key never changes again. */
function isNewer({ project }: Build<ModelNode>, { storedTime }: SnapshotFacts): string {
  const time = `${NEW}._wh_updated_at`;
  const isLater = `${storedTime} < ${time}`;
  return project.behaviour.safeguards.refuse_duplicate_keys ? `coalesce(${isLater}, ${time} is not null)` : isLater;
}

async function checkedColumnsDiffer(
  { node, session, project }: Build<ModelNode>,
  facts: SnapshotFacts,
): Promise<string> {
  const { safeguards } = project.behaviour;
  const wanted = node.config.check_cols === 'all' ? '*' : listOf(node.config.check_cols).join(', ');
  const checked = await session.describe(`select ${wanted} from (\n${facts.select}\n) as checked`);
  // A new column is added before the comparison, so it changes only the rows that have a value in it. dbt takes all.
  const comparable = [...(facts.stored ?? []), ...(safeguards.evolve_columns ? facts.columns : [])];
  if (checked.some(({ name }) => !findColumn(comparable, name))) return 'true';
  const names = checked.map(({ name }) => session.dialect.quoteName(name));
  const differs = names.map((name) => `${OLD}.${name} is distinct from ${NEW}.${name}`).join(' or ');
  if (!safeguards.refuse_duplicate_keys || node.config.updated_at === undefined) return differs;
  // A row from an older extract differs too, but it is no change.
  return `(${differs}) and not coalesce(${NEW}._wh_updated_at < ${facts.storedTime}, false)`;
}

interface StrategyMacroResult {
  readonly unique_key?: OneOrMany;
  readonly updated_at?: string;
  readonly scd_id?: string;
  readonly row_changed?: string;
  readonly hard_deletes?: ClockStrategy['hardDeletes'];
  readonly invalidate_hard_deletes?: boolean;
}

/** `strategy='kit.weekly'` is the macro `kit.snapshot_weekly_strategy`. */
async function ownStrategy(build: Build<ModelNode>, { stored, select }: SnapshotFacts): Promise<ClockStrategy> {
  const { node, compiler, renderOptions } = build;
  const macro = String(node.config.strategy).replace(/[^.]+$/, 'snapshot_$&_strategy');
  const call = `${macro}(model, '${OLD}', '${NEW}', model.config, ${stored !== undefined})`;
  const options = { ...renderOptions, globals: { ...renderOptions.globals, compiled_code: select } };
  const { sql: json } = await compiler.renderInline(`{{ tojson(${call}) }}`, options, node);
  const result = JSON.parse(json) as StrategyMacroResult | null;
  if (!result?.unique_key || !result.updated_at || !result.scd_id || !result.row_changed) {
    throw new WhError({
      code: 'bad-snapshot-strategy',
      message: `The macro ${macro} didn't return a whole strategy.`,
      hint: 'Return a dictionary with unique_key, updated_at, scd_id and row_changed.',
      location: locate(node.file, node.offset),
    });
  }
  return {
    keys: listOf(result.unique_key),
    updatedAt: result.updated_at,
    versionId: result.scd_id,
    changed: result.row_changed,
    hardDeletes: result.hard_deletes ?? (result.invalidate_hard_deletes ? 'invalidate' : 'ignore'),
  };
}
