import { labelOf, type SourceNode } from '../../compile/node.ts';
import { WhError } from '../../diagnostics/diagnostic.ts';
import { findColumn, type Column } from '../../engine/relation.ts';
import { Checks } from '../columns/checks.ts';
import { quickerType } from '../columns/convert.ts';
import { DAY_COLUMN } from '../columns/names.ts';
import type { RawTable } from '../columns/raw-table.ts';
import { typedSelect } from '../columns/typed-select.ts';
import { resolveTypes, type Type } from '../columns/types.ts';
import type { Reading, Store } from '../reading.ts';
import { withWorkFolder } from '../work-folder.ts';
import type { Transfer } from './columns.ts';
import { extractTable, type Extracted } from './extract.ts';
import { locateQuietly } from './server.ts';

export function readMysqlTable<T>(reading: Reading<SourceNode>, store: Store<T>): Promise<T> {
  return withWorkFolder(reading, async (work) => {
    const extracted = await extractTable(reading, work);
    await warnOfZeroDates(reading, extracted);
    const checks = new Checks(reading.session.dialect);
    const rows = await typedSelect(reading, await inServerTypes(reading, extracted), checks);
    compareWithStored(reading, rows.columns);

    const commented = extracted.columns.filter(({ name, comment }) => comment !== '' && findColumn(rows.columns, name));
    const comments = {
      relation: extracted.comment || undefined,
      columns: new Map(commented.map(({ name, comment }) => [name, comment])),
    };
    try {
      return await store({ ...rows, comments });
    } catch (error) {
      const refusal = checks.refusalIn(error);
      throw refusal ? new WhError({ ...refusal.diagnostic, location: locateQuietly(reading.node, 'columns') }) : error;
    }
  });
}

async function inServerTypes(reading: Reading, { sql, columns }: Extracted): Promise<RawTable> {
  const resolve = await resolveTypes(
    reading,
    columns.map(({ transfer }) => transfer.type),
  );
  const values = columns.map(({ name, transfer }, index) => {
    return `${fromText(reading.session.dialect.quoteName(name), transfer, resolve(transfer.type))} as c${index}`;
  });
  return {
    format: 'typed',
    sql: `select ${values.join(', ')} from (${sql}) as extracted`,
    fields: columns.map(({ name, transfer }) => ({ name, type: resolve(transfer.type).name })),
    locate: () => Promise.resolve(undefined),
  };
}

function fromText(text: string, { spelling }: Transfer, type: Type): string {
  if (spelling === 'bytes') return `unhex(${text})`;
  if (spelling === 'time') return `try_cast(${text} as ${type.name})`;
  const [quicker, value] = [quickerType(type), `cast(${text} as ${type.name})`];
  return quicker ? `coalesce(cast(try_cast(${text} as ${quicker}) as ${type.name}), ${value})` : value;
}

async function warnOfZeroDates(reading: Reading<SourceNode>, { sql, columns }: Extracted): Promise<void> {
  const { session, node } = reading;
  const times = columns.filter(({ transfer }) => transfer.spelling === 'time');
  if (times.length === 0) return;
  const counts = times
    .map(({ name }) => session.dialect.quoteName(name))
    .map((text) => `count(${text}) - count(try_cast(substr(${text}, 1, 10) as date))`);
  const { rows } = await session.query(`select ${counts.join(', ')} from (${sql}) as extracted`);
  times.forEach(({ name }, index) => {
    const count = Number(rows[0]?.[index]);
    if (count === 0) return;
    reading.warn({
      code: 'zero-date',
      severity: 'warning',
      message: `${count} zero or impossible ${count === 1 ? 'date' : 'dates'} in column "${name}" of ${labelOf(node)} became NULL.`,
      location: locateQuietly(node, 'name'),
    });
  });
}

function compareWithStored(reading: Reading<SourceNode>, incoming: readonly Column[]): void {
  const { node, session, stored = [] } = reading;
  const location = locateQuietly(node, 'name');
  for (const { name, type } of stored.filter((column) => column.name !== DAY_COLUMN)) {
    const now = findColumn(incoming, name)?.type;
    if (now === undefined) {
      const message = `${labelOf(node)} no longer gets the column "${name}" that other days have; this day's rows get NULL there.`;
      reading.warn({ code: 'missing-column', severity: 'warning', message, location });
    } else if (session.dialect.widerType(type, now) !== now) {
      throw new WhError({
        code: 'column-narrowed',
        message: `The column "${name}" of ${labelOf(node)} is stored as ${type}, but has narrowed to ${now} on the server.`,
        hint: `Check that the server has lost nothing. To go on, declare the column's data_type as ${type}.`,
        location,
      });
    }
  }
}
