import { isRefusedValue } from '../columns/checks.ts';
import type { RawTable } from '../columns/raw-table.ts';
import { locateInput } from '../reading.ts';
import { checkExpectedColumns, knownColumns } from './expected-columns.ts';
import { firstLine, linesOf, type Input } from './input.ts';
import { groupFiles, unite, withFolderColumns, type Part } from './parts.ts';

export async function linesTable(input: Input): Promise<RawTable> {
  const { reading, encoding, work } = input;
  const parts: Part[] = [];
  for (const paths of groupFiles(input, input.paths, (path) => [path])) {
    const [path] = paths;
    checkExpectedColumns(reading, withFolderColumns(input, path, ['line']), locateInput(reading.node, 'columns'));
    const lines = await reading.session.loader.scanFiles({ format: 'lines', paths, encoding }, work);
    parts.push({ sql: `select line as c0 from (${lines}) as lines`, fields: [{ name: 'line' }], path });
  }
  const { sql, fields } = await unite(input, parts, [
    'line',
    ...knownColumns(reading).filter((name) => name.toLowerCase() !== 'line'),
  ]);
  return {
    format: 'lines',
    sql,
    fields: fields.map((field, index) => (index === 0 ? { ...field, type: 'varchar' } : field)),
    locate: (refusal) => firstLine(input, linesOf, (line) => isRefusedValue(refusal, line)),
  };
}
