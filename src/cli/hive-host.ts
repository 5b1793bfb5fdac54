import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import { openHiveDatabase, type OpenHiveDatabase } from '../engine/local.ts';
import type { HiveDatabase, ShellHost } from '../hive/index.ts';
import type { Call } from './call.ts';
import type { HiveOptions } from './commands/hive.ts';

/** Up to this many characters wait until the database is closed. */
const HELD_BACK = 1 << 26;

/** Gives `wh hive` its database and its output. */
export class HiveHost implements ShellHost {
  readonly environment: ShellHost['environment'];
  private database: OpenHiveDatabase | undefined;
  private output: string[] = [];
  private size = 0;

  constructor(
    private readonly call: Call<HiveOptions>,
    private readonly path: string,
    readonly root: string | undefined,
  ) {
    this.environment = call.io.env;
  }

  async open(access: 'read' | 'write'): Promise<HiveDatabase> {
    this.closeDatabase();
    const database = (this.database = await openHiveDatabase(this.path, this.call.openOptions(access)));
    let built: Promise<ReadonlySet<string>> | undefined;
    return {
      ...database,
      isBuiltByWh: async (schema, table) => (await (built ??= builtTables(database))).has(`${schema}.${table}`),
    };
  }

  /**
   * In `hive -e … | while read day; do hive -e …; done`, a full pipe would stop the first call while it still held the
   * database, which the second is waiting for. So rows go out after it is closed, unless a person is watching.
   */
  print(lines: readonly string[]): void {
    if (lines.length === 0) return;
    const text = `${lines.join('\n')}\n`;
    this.output.push(text);
    this.size += text.length;
    if (this.size > HELD_BACK || this.call.io.stdout.isTTY) this.flush();
  }

  flush(): void {
    for (const text of this.output.splice(0)) this.call.io.stdout.write(text);
    this.size = 0;
  }

  report(diagnostic: Diagnostic): void {
    this.call.out.diagnostics([diagnostic]);
  }

  finished(statement: string, seconds: number): void {
    const { verbose, silent } = this.call.options;
    if (verbose) this.call.out.aside(statement);
    if (!silent) this.call.out.aside(`OK\nTime taken: ${seconds.toFixed(3)} seconds`);
  }

  close(): void {
    this.closeDatabase();
    this.flush();
  }

  private closeDatabase(): void {
    this.database?.close();
    this.database = undefined;
  }
}

async function builtTables(database: OpenHiveDatabase): Promise<ReadonlySet<string>> {
  const state = await database.readState();
  if (state.size === 0) return new Set();
  const { Journal } = await import('../ledger/journal.ts');
  const { ledger, hasFormat1 } = new Journal(state, database.name);
  // A ledger that is yet to be migrated has its tables' names, but no records.
  return new Set([...ledger.tables].filter(([, { record }]) => record ?? hasFormat1).map(([table]) => table));
}
