export type Cell = string | number | null;
export type Row = readonly Cell[];

export interface MacroCase {
  readonly name: string;
  /** A select, as it would be written in a model. */
  readonly sql: string;
  /** In any order. */
  readonly rows: readonly Row[];
}

/** Rows in a form that is equal for equal multisets, whichever types an engine gave its numbers. */
export function asText(rows: readonly (readonly unknown[])[]): string[] {
  return rows.map((row) => JSON.stringify(row.map(cellText))).toSorted();
}

function cellText(cell: unknown): unknown {
  return typeof cell === 'number' || typeof cell === 'bigint' ? String(cell) : cell;
}

function literal(cell: Cell): string {
  if (cell === null) return 'null';
  return typeof cell === 'number' ? String(cell) : `{{ adapter.quote_text(${JSON.stringify(cell)}) }}`;
}

/** A CTE that holds `rows`. */
export function table(name: string, columns: readonly string[], rows: readonly Row[]): string {
  const values = rows.map((row) => `(${row.map(literal).join(', ')})`).join(', ');
  const names = columns.map((column) => `{{ adapter.quote(${JSON.stringify(column)}) }}`).join(', ');
  return `${name} as (select * from (values ${values}) as t (${names}))`;
}

/** Each row is a value of the column `x`, then what `expressions` make of it. */
export function mapping(name: string, expressions: string, rows: readonly Row[]): MacroCase {
  const inputs = rows.map((row) => row.slice(0, 1));
  return { name, sql: `with ${table('inputs', ['x'], inputs)} select x, ${expressions} from inputs`, rows };
}

/** The rows that `wh show --output json` printed, with each number as its digits. */
export function shownRows(json: string): object[] {
  return JSON.parse(
    json.replace(/"(?:[^"\\]|\\.)*"|-?\d[\d.e+-]*/g, (token) => (token.startsWith('"') ? token : `"${token}"`)),
  ).show;
}
