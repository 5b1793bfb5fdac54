import type { Session } from '../engine.ts';
import { findColumn, type Relation } from '../relation.ts';
import type { Write } from '../write.ts';
import { createIndex, definitionOf, type Index } from './definition.ts';
import { quoteName } from './dialect.ts';
import { statementsFor } from './statements.ts';

/**
 * DuckDB retypes and drops no column of a table that has an index, and an index that is dropped keeps its name until the
 * commit. So these statements alter an empty copy, fill it, and put it in the table's place.
 */
export async function alterIndexed(
  session: Session,
  relation: Relation,
  indexes: readonly Index[],
  write: Write & { readonly kind: 'alter' },
): Promise<string[]> {
  const table = session.read(relation);
  const copy = session.read({ ...relation, name: `${relation.name}__wh_altered` });
  const { body, comments } = await definitionOf(session, relation, 'table');
  const kept = (await session.describe(`from ${table}`)).filter(({ name }) => !write.drop.includes(name));
  const values = kept.map(
    ({ name }) => `${findColumn(write.retype, name)?.using ?? quoteName(name)} as ${quoteName(name)}`,
  );
  return [
    `create table ${copy} ${body}`,
    ...statementsFor(copy, 'table', comments),
    ...statementsFor(copy, 'table', write),
    `insert into ${copy} by name select ${values.join(', ')} from ${table}`,
    `drop table ${table}`,
    `alter table ${copy} rename to ${quoteName(relation.name)}`,
    ...indexes.map((index) => createIndex(table, index)),
  ];
}
