import { childrenOf, type Expression, type GroupingSets, type Select, type SqlNode } from '../../sql/index.ts';
import { refuse } from '../refusal.ts';
import { INT } from '../types/type.ts';
import { cast } from '../values/sql.ts';
import type { Value } from '../values/value.ts';
import { resolve, type Resolved, type Source } from './scope.ts';

const NO_PART_OF_MEANING = new Set(['start', 'end']);

/** The same for two expressions that differ only in how they spell their columns, in case and in layout. */
export function fingerprint(node: SqlNode, source: Source): string {
  if (node.kind === 'column') {
    const found = resolve(source.columns, node.path);
    const names = (found?.fields ?? node.path).map(({ text }) => text.toLowerCase());
    return [found && `${found.column.name}:${found.column.value.sql}`, ...names].join('.');
  }
  const own = Object.entries(node).flatMap(([field, value]: [string, unknown]) => {
    if (field === 'name' && typeof value === 'object') return [(value as { text: string }).text.toLowerCase()];
    if (field === 'modifiers' || field === 'path') return [JSON.stringify(value)];
    return NO_PART_OF_MEANING.has(field) ? [] : [typeof value === 'object' ? field : JSON.stringify(value)];
  });
  return `${own.join(' ')}(${childrenOf(node)
    .map((child) => fingerprint(child, source))
    .join(', ')})`;
}

interface Key {
  readonly name: string;
  readonly node: Expression;
  readonly input: Value;
  readonly output: Value;
}

/**
 * A group by as a subquery of its own, whose columns are the keys and the plain aggregates. Whatever is computed from
 * them stands outside it, where DuckDB need not recognize a key by its text, and allows an aggregate inside `try`.
 */
export class Grouping {
  private readonly keys = new Map<string, Key>();
  private readonly kinds = new Set<string>();
  private readonly aggregates = new Map<string, string>();
  private readonly clause: string;
  private readonly hasSets: boolean;

  constructor(
    groupBy: Select['groupBy'],
    private readonly source: Source,
    private readonly alias: string,
    translate: (key: Expression) => Value,
    /** The expression that a key stands for, if it is a position or an alias. */
    meaning: (key: Expression) => Expression,
  ) {
    const keyName = (written: Expression): string => {
      const node = meaning(written);
      const print = fingerprint(node, source);
      let key = this.keys.get(print);
      if (!key) {
        const [name, input] = [`_key${this.keys.size + 1}`, translate(node)];
        key = { name, node, input, output: { sql: `${alias}."${name}"`, type: input.type, isColumn: true } };
        this.keys.set(print, key);
        this.kinds.add(node.kind);
      }
      return key.name;
    };
    const write = (item: Expression | GroupingSets): string => {
      if (item.kind === 'row') return `(${item.items.map(keyName).join(', ')})`;
      if (item.kind !== 'grouping-sets') return keyName(item);
      // The keys that are listed first decide the bits of grouping__id, even one that is in no set.
      const listed = item.keys.map(keyName);
      const sets = item.items.map(write).join(', ');
      this.unused.push(...listed.filter((name) => !new RegExp(`${name}\\b`).test(sets)));
      return `${item.form === 'sets' ? 'grouping sets' : item.form} (${sets})`;
    };
    this.clause = groupBy.map(write).join(', ');
    this.hasSets = groupBy.some(({ kind }) => kind === 'grouping-sets');
  }

  /** Keys that are in no grouping set, and so always NULL. */
  private readonly unused: string[] = [];

  /** The key that an expression is, if any. A column is found by `keyColumn`. */
  keyFor(node: Expression): Value | undefined {
    const isCandidate = node.kind !== 'column' && node.kind !== 'literal' && this.kinds.has(node.kind);
    const key = isCandidate ? this.keys.get(fingerprint(node, this.source)) : undefined;
    return key && { ...key.output, sameAs: key.node };
  }

  /** The key that a column is, or the longest start of its path that is one. */
  keyColumn({ column, fields }: Resolved): Resolved | undefined {
    for (let count = fields.length; count >= 0; count--) {
      const names = fields.slice(0, count).map(({ text }) => text.toLowerCase());
      const key = this.keys.get([`${column.name}:${column.value.sql}`, ...names].join('.'));
      if (key) return { column: { ...column, value: key.output }, fields: fields.slice(count) };
    }
    return undefined;
  }

  /** The column that holds an aggregate. */
  add(aggregate: string): string {
    const name = this.aggregates.get(aggregate) ?? `_value${this.aggregates.size + 1}`;
    this.aggregates.set(aggregate, name);
    return `${this.alias}."${name}"`;
  }

  /** A bit for each of these keys, or of all, that is 1 where the row sums up over that key. The last is the lowest. */
  id(of: readonly Expression[] = []): Value {
    const asked = of.map(
      (node) =>
        this.keys.get(fingerprint(node, this.source)) ?? refuse('This is no key of the group by.', undefined, node),
    );
    const bits = (of.length > 0 ? asked : [...this.keys.values()]).map(({ name }) =>
      this.unused.includes(name) ? '1' : this.add(`grouping(${name})`),
    );
    return {
      sql: cast(
        bits.reduce((sum, bit) => `(${sum} * 2 + ${bit})`, '0'),
        'int',
      ),
      type: INT,
    };
  }

  /** What to put after `from`, once every expression is translated. `rows` is the source with its where clause. */
  sql(rows: string): string {
    const columns = [
      ...[...this.keys.values()].map(
        ({ name, input }) => `${this.unused.includes(name) ? `if(false, ${input.sql}, null)` : input.sql} as ${name}`,
      ),
      ...[...this.aggregates].map(([aggregate, name]) => `${aggregate} as ${name}`),
    ];
    const keys = [this.clause, ...this.unused].filter((part) => part !== '').join(', ');
    // With no rows, Hive gives no grand total for grouping sets.
    const tail = keys === '' ? ' group by ()' : ` group by ${keys}${this.hasSets ? ' having count(*) > 0' : ''}`;
    return `(select ${columns.join(', ') || 'count(*)'}${rows}${tail}) ${this.alias}`;
  }
}
