import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { expect } from 'vitest';
import { repository, TestProject } from '../support/project.ts';

const EXPECTED = join(repository, 'test/fixtures/expected');

export const TABLES = readdirSync(EXPECTED).map((file) => basename(file, '.jsonl'));

export function referenceProject() {
  return TestProject.copyOf(repository, ['project.yml', 'models', 'project_macros', 'seeds']);
}

/** Columns stay in their order. Numbers become text, since drivers differ in which ones they give as text. */
function comparable(rows: readonly object[]) {
  const asText = (_: string, value: unknown) => (typeof value === 'number' ? String(value) : value);
  return rows.map((row) => JSON.stringify(row, asText)).toSorted();
}

function expectedRows(table: string): object[] {
  return readFileSync(join(EXPECTED, `${table}.jsonl`), 'utf8')
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

/** Every row of `tables`, read from the database file without wh. */
export async function expectFinalRows(project: TestProject, tables = TABLES) {
  const database = await DuckDBInstance.create(project.path('warehouse.duckdb'), { access_mode: 'read_only' });
  const connection = await database.connect();
  try {
    for (const table of tables) {
      const columns = table === 'feature_log' ? '* exclude (update_time)' : '*';
      const found = (await connection.runAndReadAll(`select ${columns} from ${table}`)).getRowObjectsJson();
      expect.soft(comparable(found), table).toEqual(comparable(expectedRows(table)));
    }
  } finally {
    connection.closeSync();
    database.closeSync();
  }
}
