import { type Term, UNKNOWN } from './term.ts';

export interface OutputColumn {
  /** In lower case. Undefined for an expression without an alias. */
  readonly name: string | undefined;
  term(this: void): Term;
}

/** The columns of a table or a query, as far as they are known. */
export interface KnownColumns {
  /** `maybe` where not all the columns are known. The name is in lower case. */
  find(name: string): OutputColumn | 'maybe' | undefined;
  /** All the columns in order, if they can be known. It may have to ask the warehouse. */
  list(): readonly OutputColumn[] | undefined;
}

export const UNKNOWN_ROWS: KnownColumns = { find: () => 'maybe', list: () => undefined };

export function listedRows(outputs: readonly OutputColumn[]): KnownColumns {
  return { find: (name) => outputs.find((output) => output.name === name), list: () => outputs };
}

/** Side by side, as in a join or a select list. Of two columns with one name, the first counts. */
export function beside(parts: readonly KnownColumns[]): KnownColumns {
  return {
    find(name) {
      const found = parts.map((part) => part.find(name));
      return found.find((output) => typeof output === 'object') ?? found.find(Boolean);
    },
    list() {
      const lists = parts.map((part) => part.list());
      return lists.every((list) => list !== undefined) ? lists.flat() : undefined;
    },
  };
}

export function mapRows(rows: KnownColumns, change: (term: Term) => Term): KnownColumns {
  const changed = ({ name, term }: OutputColumn): OutputColumn => ({ name, term: () => change(term()) });
  return {
    find(name) {
      const found = rows.find(name);
      return typeof found === 'object' ? changed(found) : found;
    },
    list: () => rows.list()?.map(changed),
  };
}

/** With new names for its first columns. */
export function renamedRows(rows: KnownColumns, names: readonly string[]): KnownColumns {
  if (names.length === 0) return rows;
  const list = rows.list();
  return list
    ? listedRows(list.map((output, index) => ({ ...output, name: names[index] ?? output.name })))
    : UNKNOWN_ROWS;
}

/** The branches of a union, an intersection or a difference. A condition on the whole holds for each. */
export function stackedRows(branches: readonly KnownColumns[], byName: boolean): KnownColumns {
  const termOf = (found: ReturnType<KnownColumns['find']>): Term =>
    typeof found === 'object' ? found.term() : UNKNOWN;
  if (byName) {
    const term = (name: string) => (): Term => branches.flatMap((rows) => termOf(rows.find(name)));
    const find: KnownColumns['find'] = (name) => {
      const found = beside(branches).find(name);
      return typeof found === 'object' ? { name, term: term(name) } : found;
    };
    return { find, list: () => undefined };
  }
  const list = (): OutputColumn[] | undefined =>
    branches[0]?.list()?.map(({ name }, place) => ({
      name,
      term: () => branches.flatMap((rows) => termOf(rows.list()?.[place])),
    }));
  return { find: (name) => list()?.find((output) => output.name === name) ?? (list() ? undefined : 'maybe'), list };
}

/** What the names in one select can mean. */
export interface NameScope {
  /** Each table of its `from`, by the name that qualifies its columns. */
  readonly tables: readonly { readonly name: string | undefined; readonly rows: KnownColumns }[];
  /** What a star gives, and an unqualified name is looked for in. */
  readonly all: KnownColumns;
  /** The select list's aliases, which DuckDB lets `where` and later items use. */
  readonly aliases?: KnownColumns | undefined;
  readonly outer: NameScope | undefined;
}

/** `fields` is the rest of the path, after the column. */
export function lookUp(
  scope: NameScope | undefined,
  path: readonly string[],
): { term: Term; fields: readonly string[] } {
  const nothing = { term: UNKNOWN, fields: [] };
  if (!scope) return nothing;
  for (let at = 0; at < Math.min(3, path.length - 1); at++) {
    const found = scope.tables.find(({ name }) => name === path[at])?.rows.find(path[at + 1] ?? '');
    if (found) return found === 'maybe' ? nothing : { term: found.term(), fields: path.slice(at + 2) };
  }
  const [name = '', ...fields] = path;
  const alias = fields.length === 0 ? scope.aliases?.find(name) : undefined;
  let found = scope.all.find(name);
  const isOuterTable = fields.length > 0 && namesTable(scope.outer, name);
  if (found === 'maybe' && typeof alias === 'object' && scope.all.list()?.every((column) => column.name !== name))
    found = undefined;
  if (isOuterTable && typeof found !== 'object') return lookUp(scope.outer, path);
  found ??= alias;
  if (found === undefined) return lookUp(scope.outer, path);
  return found === 'maybe' ? nothing : { term: found.term(), fields };
}

function namesTable(scope: NameScope | undefined, name: string): boolean {
  return scope !== undefined && (scope.tables.some((table) => table.name === name) || namesTable(scope.outer, name));
}
