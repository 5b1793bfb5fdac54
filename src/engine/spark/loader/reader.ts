import { quoteText } from '../dialect.ts';
import type { Statements } from '../server.ts';

/** What loading needs of a session. */
export interface Reader {
  readonly statements: Statements;
  /** Defines a temporary view over one of Spark's data sources, and gives its name. */
  source(definition: string): Promise<string>;
  stage(sql: string): Promise<string>;
}

export function using(format: string, options: Readonly<Record<string, string | number | boolean>>): string {
  const list = Object.entries(options).map(([name, value]) => `${name} ${quoteText(String(value))}`);
  return `using ${format} options (${list.join(', ')})`;
}
