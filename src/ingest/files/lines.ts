import { isRefusedValue } from '../columns/checks.ts';
import type { RawTable } from '../columns/raw-table.ts';
import { checkExpectedColumns } from './expected-columns.ts';
import { locateInput } from '../reading.ts';
import { firstLine, noRows, type Input } from './input.ts';

export async function selectLines(input: Input): Promise<string> {
  const { reading, paths, encoding, work } = input;
  return paths.length === 0
    ? noRows(['line'])
    : reading.session.loader.scanFiles({ format: 'lines', paths, encoding }, work);
}

export async function linesTable(input: Input): Promise<RawTable> {
  checkExpectedColumns(input.reading, ['line'], locateInput(input.reading.node, 'columns'));
  return {
    format: 'lines',
    sql: `select line as c0 from (${await selectLines(input)}) as lines`,
    fields: [{ name: 'line', type: 'varchar' }],
    locate: (refusal) => firstLine(input, (line) => isRefusedValue(refusal, line)),
  };
}
