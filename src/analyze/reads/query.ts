import {
  childrenOf,
  type Cte,
  type Join,
  type Name,
  type Query,
  type Select,
  type SelectItem,
  type SqlNode,
  type Star,
  type Table,
  type TableFunction,
  type TableName,
  walk,
} from '../../sql/index.ts';
import type { Condition } from './bounds.ts';
import { comparison, conditionOf } from './conditions.ts';
import { lowerCase, type Surrounding, termOf } from './expressions.ts';
import {
  beside,
  listedRows,
  mapRows,
  type NameScope,
  type OutputColumn,
  renamedRows,
  type KnownColumns,
  stackedRows,
  UNKNOWN_ROWS,
} from './rows.ts';
import { detached, type Term, UNKNOWN } from './term.ts';
import { aboveWindows, type MentionCounter, type WindowCall } from './window-functions.ts';

/** Each CTE is walked anew wherever it is read, since each reader may bound it in another way. */
type Ctes = ReadonlyMap<string, () => KnownColumns>;

type From = Pick<NameScope, 'tables' | 'all'>;

const NO_TABLES: From = { tables: [], all: listedRows([]) };

/** Follows the rows of one text's queries from their tables up, and notes the conditions that they pass. */
export class QueryWalk {
  constructor(
    private readonly text: Pick<Surrounding, 'sql' | 'translate'>,
    private readonly mentions: MentionCounter & { readonly count: number },
    private readonly rowsOfTable: (table: TableName | TableFunction, place: Surrounding) => KnownColumns,
  ) {}

  query(query: Query, outer: NameScope | undefined, outerCtes: Ctes): KnownColumns {
    const ctes = query.with.reduce((known, cte) => this.withCte(cte, outer, known), outerCtes);
    let rows: KnownColumns;
    if (query.kind === 'select') rows = this.select(query, outer, ctes);
    else {
      const place = this.place(outer, ctes);
      const inner = childrenOf(query).filter(({ kind }) => kind !== 'cte');
      const branches =
        query.kind === 'values'
          ? query.rows.map((row) =>
              listedRows(row.map((cell) => ({ name: undefined, term: () => termOf(cell, place) }))),
            )
          : query.operands.map((operand) => place.rowsOf(operand));
      visit(inner, place);
      rows = stackedRows(branches, query.kind === 'set-operation' && query.byName);
    }
    return query.limit || query.offset ? mapRows(rows, detached) : rows;
  }

  private withCte(cte: Cte, outer: NameScope | undefined, known: Ctes): Ctes {
    const name = lowerCase(cte.name);
    const feedsItself = cte.recursive && cte.query.kind === 'set-operation';
    const rows = (): KnownColumns => {
      this.mentions.next();
      if (!feedsItself) return renamedRows(this.query(cte.query, outer, known), cte.columnAliases.map(lowerCase));
      // Its first branch may read a table of the same name, and its rows feed the later rounds.
      const [start] = cte.query.kind === 'set-operation' ? cte.query.operands : [];
      if (start && cte.query.with.length === 0) this.query(start, outer, known);
      this.query(
        cte.query,
        outer,
        new Map(known).set(name, () => UNKNOWN_ROWS),
      );
      return UNKNOWN_ROWS;
    };
    return new Map(known).set(name, rows);
  }

  private place(scope: NameScope | undefined, ctes: Ctes): Surrounding {
    const walked = new Map<Query, KnownColumns>();
    const rowsOf = (subquery: Query): KnownColumns => {
      const rows = walked.get(subquery) ?? this.query(subquery, scope, ctes);
      walked.set(subquery, rows);
      return rows;
    };
    return { sql: this.text.sql, translate: this.text.translate, scope, rowsOf };
  }

  private select(select: Select, outer: NameScope | undefined, ctes: Ctes): KnownColumns {
    const first = this.mentions.count;
    const from = select.from ? this.table(select.from, outer, ctes) : NO_TABLES;
    const end = this.mentions.count;
    const items = select.items.map((item) => ({ item, output: outputOf(item, () => place) }));
    const aliases = listedRows(items.flatMap(({ item, output }) => (item.alias ? [output] : [])));
    const place: Surrounding = this.place({ ...from, aliases, outer }, ctes);
    const windows = visit(
      childrenOf(select).filter((child) => child !== select.from && child.kind !== 'cte'),
      place,
    );
    const filter = (condition: Condition): unknown => this.mentions.filters.push({ condition, first, end });
    filter(conditionOf(select.where, place));
    // There an alias can hide a column of the same name, and then it is unclear which is meant.
    if (!items.some(({ item }) => hidesColumn(item, from.all))) filter(conditionOf(select.having, place));

    const rows = beside(items.map(({ item, output }) => rowsOfItem(item, output, from, place)));
    if (select.distinctOn.length > 0 || select.sample) return mapRows(rows, detached);
    return windows.length > 0 ? mapRows(rows, aboveWindows(select, windows, place, this.mentions)) : rows;
  }

  private table(table: Table, outer: NameScope | undefined, ctes: Ctes): From {
    const place = this.place(outer, ctes);
    const named = (rows: KnownColumns, ownName?: Name): From => {
      const name = table.alias ?? ownName;
      const renamed = renamedRows(table.sample ? mapRows(rows, detached) : rows, table.columnAliases.map(lowerCase));
      return { tables: [{ name: name && lowerCase(name), rows: renamed }], all: renamed };
    };
    switch (table.kind) {
      case 'table': {
        const name = table.path.at(-1);
        const cte = name && table.path.length === 1 ? ctes.get(lowerCase(name)) : undefined;
        return named(cte ? cte() : this.rowsOfTable(table, place), name);
      }
      case 'table-function':
        visit(table.call.args, place);
        return named(this.rowsOfTable(table, place), table.call.name);
      case 'derived':
        return named(this.query(table.query, outer, ctes));
      case 'join': {
        const joined = this.join(table, outer, ctes);
        return table.alias || table.sample ? named(joined.all) : joined;
      }
      case 'lateral-view': {
        const source = this.table(table.source, outer, ctes);
        visit([table.call], this.place({ ...source, outer }, ctes));
        const added = named(UNKNOWN_ROWS);
        return { tables: [...source.tables, ...added.tables], all: beside([source.all, added.all]) };
      }
      default: {
        const source = table.kind === 'description' ? undefined : table.source;
        if (source) this.table(source, outer, ctes);
        visit(
          childrenOf(table).filter((child) => child !== source),
          place,
        );
        return named(UNKNOWN_ROWS);
      }
    }
  }

  private join(join: Join, outer: NameScope | undefined, ctes: Ctes): From {
    const first = this.mentions.count;
    const left = this.table(join.left, outer, ctes);
    const middle = this.mentions.count;
    // A subquery on the right may read the left's columns.
    const right = this.table(join.right, { ...left, outer }, ctes);
    const end = this.mentions.count;
    const both = { tables: [...left.tables, ...right.tables], all: beside([left.all, right.all]) };
    const place = this.place({ ...both, outer }, ctes);
    visit(join.on ? [join.on] : [], place);

    const shared = join.using.map(lowerCase);
    const equal = shared.map((name) => comparison(termIn(left.all, name), '=', termIn(right.all, name)));
    const condition: Condition = { kind: 'and', parts: [conditionOf(join.on, place), ...equal] };
    // A side whose rows are all kept isn't narrowed by the join. The last column of an as-of join's `using` isn't equal.
    const narrowsLeft = ['inner', 'cross', 'right', 'semi'].includes(join.type);
    const narrowsRight = !['right', 'full', 'positional'].includes(join.type);
    if (!join.asof)
      this.mentions.filters.push({ condition, first: narrowsLeft ? first : middle, end: narrowsRight ? end : middle });

    if (join.type === 'semi' || join.type === 'anti') return left;
    // Which rows meet there depends on all the others.
    if (join.asof || join.type === 'positional') {
      const keepsLeft = join.asof && (join.type === 'inner' || join.type === 'left');
      const sides = [keepsLeft ? left : mapFrom(left, detached), mapFrom(right, detached)];
      return { tables: sides.flatMap(({ tables }) => tables), all: unordered(beside(sides.map(({ all }) => all))) };
    }
    if (shared.length === 0 && !join.natural) return both;
    if (join.type === 'full') return { ...both, all: UNKNOWN_ROWS };
    return {
      ...both,
      all: unordered(join.type === 'right' ? preferring(right.all, left.all) : preferring(left.all, right.all)),
    };
  }
}

/** Walks the subqueries inside these parts of a query, and gives their window functions. */
function visit(parts: readonly SqlNode[], place: Surrounding): WindowCall[] {
  const windows: WindowCall[] = [];
  for (const part of parts) {
    walk(part, (node) => {
      if (node.kind === 'call' && node.over) windows.push({ ...node, over: node.over });
      if (node.kind !== 'select' && node.kind !== 'set-operation' && node.kind !== 'values') return true;
      place.rowsOf(node);
      return false;
    });
  }
  return windows;
}

function termIn(rows: KnownColumns, name: string): Term {
  const found = rows.find(name);
  return typeof found === 'object' ? found.term() : UNKNOWN;
}

function mapFrom({ tables, all }: From, change: (term: Term) => Term): From {
  return { tables: tables.map(({ name, rows }) => ({ name, rows: mapRows(rows, change) })), all: mapRows(all, change) };
}

function unordered(rows: KnownColumns): KnownColumns {
  return { find: (name) => rows.find(name), list: () => undefined };
}

/** A column that both sides may have is the first's, so the other's can't stand for it. */
function preferring(first: KnownColumns, other: KnownColumns): KnownColumns {
  return { find: (name) => first.find(name) ?? other.find(name), list: () => undefined };
}

function outputOf({ expression, alias }: SelectItem, place: () => Surrounding): OutputColumn {
  const name = alias ?? (expression.kind === 'column' ? expression.path.at(-1) : undefined);
  let term: Term | undefined;
  return {
    name: name && lowerCase(name),
    term() {
      if (term) return term;
      // An item may name its own alias, meaning the column below.
      term = UNKNOWN;
      return (term = termOf(expression, place()));
    },
  };
}

function hidesColumn({ alias, expression }: SelectItem, below: KnownColumns): boolean {
  if (!alias || typeof below.find(lowerCase(alias)) !== 'object') return false;
  return expression.kind !== 'column' || expression.path.map(lowerCase).at(-1) !== lowerCase(alias);
}

function rowsOfItem(item: SelectItem, output: OutputColumn, from: From, place: Surrounding): KnownColumns {
  if (item.expression.kind === 'star') return rowsOfStar(item.expression, from, place);
  let isSeveral = item.columnAliases.length > 0;
  walk(item.expression, (node) => {
    const spreads =
      node.kind === 'call' && /^(?:unnest|explode|posexplode|inline|stack|json_tuple)/i.test(node.name.text);
    isSeveral ||= node.kind === 'columns' || (node.kind === 'like' && node.operand.kind === 'star') || spreads;
    return node.kind !== 'subquery';
  });
  return isSeveral ? UNKNOWN_ROWS : listedRows([output]);
}

function rowsOfStar({ qualifier, exclude, replace, rename }: Star, from: From, place: Surrounding): KnownColumns {
  const table = qualifier.map(lowerCase).at(-1);
  const rows = table === undefined ? from.all : from.tables.find(({ name }) => name === table)?.rows;
  if (!rows || rename.length > 0 || exclude.some((path) => path.length > 1)) return UNKNOWN_ROWS;
  const excluded = new Set(exclude.flat().map(lowerCase));
  const replaced = listedRows(
    replace.map(({ name, value }) => ({ name: lowerCase(name), term: () => termOf(value, place) })),
  );
  const replacing = (output: OutputColumn): OutputColumn => {
    const other = replaced.find(output.name ?? '');
    return typeof other === 'object' ? other : output;
  };
  return {
    find: (name) => (excluded.has(name) ? undefined : (replaced.find(name) ?? rows.find(name))),
    list: () =>
      rows
        .list()
        ?.filter(({ name }) => !excluded.has(name ?? ''))
        .map(replacing),
  };
}
