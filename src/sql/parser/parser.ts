import type { SqlDialect } from '../dialect.ts';
import type { Expression, TypeName } from '../tree/expression.ts';
import type { Query } from '../tree/query.ts';
import { Cursor, SqlSyntaxError, type SyntaxProblem } from './cursor.ts';
import { parseExpression } from './operators.ts';
import { parseQueryExpression } from './query.ts';
import { parseType } from './type.ts';

export type ParsedQuery =
  | { readonly query: Query; readonly problem?: undefined }
  | { readonly query?: undefined; readonly problem: SyntaxProblem };

/** One query, with or without final semicolons. */
export function parseQuery(text: string, dialect: SqlDialect): ParsedQuery {
  try {
    const parser = new Parser(text, dialect);
    const query = parser.query();
    while (parser.take(';'));
    if (!parser.atEnd) parser.expected('the end of the query');
    return { query };
  } catch (error) {
    if (error instanceof SqlSyntaxError) return { problem: error.problem };
    throw error;
  }
}

/** A type by itself, such as `struct(id int)[]`. Undefined if the text is anything else. */
export function parseTypeName(text: string, dialect: SqlDialect): TypeName | undefined {
  try {
    const parser = new Parser(text, dialect);
    const type = parseType(parser);
    return parser.atEnd ? type : undefined;
  } catch (error) {
    if (error instanceof SqlSyntaxError) return undefined;
    throw error;
  }
}

/** Queries and expressions hold each other. Their files reach each other through here, and so form no cycle. */
export class Parser extends Cursor {
  /** An expression whose operators all bind more tightly than `power`. */
  expression(power = 0): Expression {
    return parseExpression(this, power, false);
  }

  /** An expression that ends before `in`, for the places where that word is no operator. */
  expressionBeforeIn(): Expression {
    return parseExpression(this, 0, true);
  }

  expressions(): Expression[] {
    return this.list(() => this.expression());
  }

  query(): Query {
    return parseQueryExpression(this);
  }

  bracketedQuery(): Query {
    this.expect('(');
    const query = this.query();
    this.expect(')');
    return query;
  }

  /** Whether a bracket comes next that holds a query and nothing else, unlike `((select 1) + 2)`. */
  atBracketedQuery(ahead = 0): boolean {
    if (this.peek(ahead).key !== '(') return false;
    let inner = ahead + 1;
    while (this.peek(inner).key === '(') inner++;
    const { key } = this.peek(inner);
    // A column may be called `values`, and outside DuckDB `pivot` or `show` too.
    const startsQuery =
      key === 'values'
        ? !AFTER_COLUMN.has(this.peek(inner + 1).key)
        : QUERY_STARTS.has(key) || (this.grammar.family === 'postgres' && DUCKDB_QUERY_STARTS.has(key));
    if (!startsQuery) return false;
    while (--inner > ahead) if (!AFTER_QUERY.has(this.peek(this.closerOf(inner) + 1).key)) return false;
    return true;
  }
}

const QUERY_STARTS = new Set(['select', 'with', 'from', 'table']);
const DUCKDB_QUERY_STARTS = new Set('pivot pivot_wider unpivot pivot_longer describe desc show summarize'.split(' '));
const AFTER_QUERY = new Set(
  ') union except intersect minus order sort cluster distribute limit offset fetch'.split(' '),
);
const AFTER_COLUMN = new Set(') , . [ :: + * / = <> != < > <= >= || is in'.split(' '));
