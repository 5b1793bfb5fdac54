// What is in scope at the cursor, in SQL that needn't parse. The text is cut into CTEs, tables and select items, and
// those that make sense are put together again as small queries, which the analysis can bind and trace like any other.
import { nameValue, parseQuery, type SqlDialect } from '../../sql/index.ts';
import { holdsQuery, isBracket, nest, split, type Bracket, type Item } from './brackets.ts';

export interface SqlScope {
  /** The clause that the cursor is in, such as `select` or `from`. */
  readonly clause: string | undefined;
  readonly cteNames: readonly string[];
  /** Those of the innermost select first. `select` gives the table's columns. */
  readonly tables: readonly { readonly name: string; readonly select: string }[];
  /** The select around the cursor, without the items that don't parse. */
  readonly select: string;
  /** A query for the columns or fields that may follow `qualifier.`. */
  selectUnder(qualifier: string): string;
}

export function sqlScopeAt(sql: string, offset: number, dialect: SqlDialect): SqlScope {
  const start: Outer = { withs: [], cteNames: [], tables: [] };
  return new Salvage(sql, dialect).scopeAt(nest(sql, dialect), offset, start);
}

/** What the queries around the cursor's own contribute. */
interface Outer {
  /** One `with` clause for each of them that has any, outermost first. */
  readonly withs: readonly string[];
  readonly cteNames: readonly string[];
  readonly tables: readonly string[];
}

interface WrittenCte {
  /** Its name, with those of its columns. */
  readonly head: string;
  readonly name: string;
  readonly body: Bracket;
}

const SET_OPERATORS = new Set(['union', 'intersect', 'except', 'minus']);
const CLAUSES = new Set('select from where group having window qualify order limit sort cluster distribute'.split(' '));
const JOIN_WORDS = new Set('left right full inner outer cross natural asof semi anti positional'.split(' '));

class Salvage {
  constructor(
    private readonly sql: string,
    private readonly dialect: SqlDialect,
  ) {}

  scopeAt(query: readonly Item[], offset: number, outer: Outer): SqlScope {
    const { ctes, isRecursive, operands } = this.partsOf(query);
    const inside = ctes.findIndex(({ body }) => body.start < offset && offset < body.end);
    const visible = inside === -1 ? ctes : ctes.slice(0, inside + Number(isRecursive));
    const withs = visible.length > 0 ? [...outer.withs, this.withClause(visible, isRecursive)] : outer.withs;
    const around = { ...outer, withs, cteNames: [...outer.cteNames, ...visible.map(({ name }) => name)] };
    const cte = ctes[inside];
    if (cte) return this.scopeAt(cte.body.items, offset, around);

    const select = operands.findLast(({ separator }) => (separator?.start ?? -1) < offset)?.items ?? [];
    const subquery = subqueryAt(select, offset);
    const tables = [...this.tablesOf(select, subquery), ...outer.tables];
    if (subquery) return this.scopeAt(subquery.items, offset, { ...around, tables });

    const within = (body: string): string =>
      withs.reduceRight((inner, clause) => `${clause}\nselect * from (${inner}\n) as wh_scope`, body);
    return {
      clause: clausesOf(select).findLast(({ separator }) => separator && separator.end < offset)?.separator?.key,
      cteNames: around.cteNames,
      tables: tables.map((table) => ({ name: this.nameOf(table), select: within(`select * from ${table}`) })),
      select: within(this.select(select)),
      selectUnder: (qualifier) => {
        // An inner table hides an outer one of its name, and the others would only be a risk.
        const meant = tables.find(
          (table) => this.nameOf(table).toLowerCase() === qualifier.split('.')[0]?.toLowerCase(),
        );
        const from = meant !== undefined && !/\(/.test(meant) ? [meant] : tables;
        return within(`select ${qualifier}.* from ${from.join('\ncross join ')}`);
      },
    };
  }

  private partsOf(query: readonly Item[]): {
    ctes: WrittenCte[];
    isRecursive: boolean;
    operands: ReturnType<typeof split>;
  } {
    let at = query.findIndex(({ key }) => key === 'with' || key === 'select' || key === 'from');
    const ctes: WrittenCte[] = [];
    const isRecursive = query[at + 1]?.key === 'recursive';
    if (query[at]?.key !== 'with') at = 0;
    else at += isRecursive ? 2 : 1;
    while (at > 0) {
      const as = query.findIndex(({ key }, index) => index > at && index < at + 3 && key === 'as');
      const end = query.findIndex((item, index) => index > as && index < as + 4 && isBracket(item));
      const [name, body] = [query[at], query[end]];
      if (as === -1 || !name || isBracket(name) || !isBracket(body)) break;
      ctes.push({ head: this.textOf(query.slice(at, as)), name: nameValue(name), body });
      at = query[end + 1]?.key === ',' ? end + 2 : end + 1;
    }
    // After a star, `except` leaves columns out.
    const operands = split(query.slice(at), ({ key }, before) => SET_OPERATORS.has(key) && before?.key !== '*');
    return { ctes, isRecursive, operands };
  }

  private withClause(ctes: readonly WrittenCte[], isRecursive: boolean): string {
    const entries = ctes.map(({ head, body }) => `${head} as (${this.query(body.items)}\n)`);
    return `with ${isRecursive ? 'recursive ' : ''}${entries.join(', ')}`;
  }

  /** The query itself if it parses, and otherwise one with as many of its columns as can be told. */
  private query(items: readonly Item[]): string {
    if (this.parses(this.textOf(items))) return this.textOf(items);
    const { ctes, isRecursive, operands } = this.partsOf(items);
    return `${ctes.length > 0 ? this.withClause(ctes, isRecursive) : ''} ${this.select(operands[0]?.items ?? [])}`;
  }

  private select(items: readonly Item[]): string {
    if (this.parses(this.textOf(items))) return this.textOf(items);
    const list = clausesOf(items).find(({ separator }) => separator?.key === 'select')?.items;
    const kept = split(list ?? [], ({ key }) => key === ',').flatMap(({ items: item }) => {
      if (item.length > 0 && this.parses(`select ${this.textOf(item)}`)) return [this.textOf(item)];
      return item.at(-2)?.key === 'as' ? [`null as ${this.textOf(item.slice(-1))}`] : [];
    });
    const tables = this.tablesOf(items, undefined);
    const from = tables.length > 0 ? ` from ${tables.join('\ncross join ')}` : '';
    const repaired = `select ${list ? kept.join('\n, ') || 'null' : '*'}${from}`;
    // Without its groups, a select that aggregates wouldn't bind.
    const isGrouped = items.some(({ key }) => key === 'group') && this.parses(`${repaired} group by all`);
    return isGrouped ? `${repaired}\ngroup by all` : this.parses(repaired) ? repaired : 'select null';
  }

  /** Each with its alias, but for the one that holds `except`. */
  private tablesOf(select: readonly Item[], except: Item | undefined): string[] {
    const from = clausesOf(select).find(({ separator }) => separator?.key === 'from')?.items ?? [];
    return split(from, ({ key }) => key === ',' || key === 'join').flatMap(({ items }) => {
      const table = split(items, ({ key }) => key === 'on' || key === 'using' || JOIN_WORDS.has(key))[0]?.items ?? [];
      // `lateral view outer` is the one place where a word of joins is part of a table.
      const whole =
        items.some(({ key }) => key === 'view') && this.parses(`select * from ${this.textOf(items)}`) ? items : table;
      const [first, ...rest] = whole;
      if (!first || (except && first.start <= except.start && except.end <= first.end)) return [];
      const head = holdsQuery(first) ? `(${this.query(first.items)}\n)` : undefined;
      // A word that is being typed may follow the alias.
      const candidates = [rest, rest.slice(0, -1)].map((tail) =>
        head === undefined ? this.textOf([first, ...tail]) : `${head} ${this.textOf(tail)}`,
      );
      return candidates.find((text) => this.parses(`select * from ${text}`)) ?? [];
    });
  }

  private nameOf(table: string): string {
    const { query } = parseQuery(`select * from ${table}`, this.dialect);
    let from = query?.kind === 'select' ? query.from : undefined;
    while (from?.kind === 'lateral-view') from = from.source;
    return (from?.alias ?? (from?.kind === 'table' ? from.path.at(-1) : undefined))?.text ?? '';
  }

  private parses(sql: string): boolean {
    return parseQuery(sql, this.dialect).query !== undefined;
  }

  private textOf(items: readonly Item[]): string {
    return items.length === 0 ? '' : this.sql.slice(items[0]?.start, items.at(-1)?.end);
  }
}

function clausesOf(select: readonly Item[]): ReturnType<typeof split> {
  return split(select, ({ key }, before) => CLAUSES.has(key) && before?.key !== 'distinct' && before?.key !== 'within');
}

/** The outermost query in brackets that holds the offset. */
function subqueryAt(items: readonly Item[], offset: number): Bracket | undefined {
  const around = items.filter(isBracket).find(({ start, end }) => start < offset && offset < end);
  if (!around) return undefined;
  const inner = around.items;
  return holdsQuery(around) ? around : subqueryAt(inner, offset);
}
