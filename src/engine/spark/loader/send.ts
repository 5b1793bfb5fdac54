import type { TextRow } from '../../loader.ts';
import { quoteText } from '../dialect.ts';
import type { Reader } from './reader.ts';

const STATEMENT_CHARACTERS = 1 << 22;

/** Sends rows inside statements: as one text each, which is far quicker to parse. */
export async function sendRows(
  reader: Reader,
  batches: AsyncIterable<readonly TextRow[]>,
  width: number,
): Promise<string> {
  const columns = Array.from({ length: width }, (_, index) => `fields[${index}] as c${index}`);
  const send = async (rows: readonly string[]): Promise<string> => {
    const all = `from_json(${quoteText(`[${rows.join(',')}]`)}, 'array<array<string>>')`;
    return `select * from ${await reader.stage(`select ${columns.join(', ')} from explode(${all}) as sent (fields)`)}`;
  };
  const selects: string[] = [];
  let [waiting, length] = [[] as string[], 0];
  for await (const batch of batches) {
    for (const row of batch.map((fields) => JSON.stringify(fields))) {
      waiting.push(row);
      length += row.length;
    }
    if (length < STATEMENT_CHARACTERS) continue;
    selects.push(await send(waiting));
    [waiting, length] = [[], 0];
  }
  return [...selects, await send(waiting)].join(' union all ');
}
