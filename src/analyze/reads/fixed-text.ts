import type { Expression } from '../../sql/index.ts';
import { termOf } from './expressions.ts';
import { UNKNOWN_ROWS } from './rows.ts';

/** The text that an expression over no table gives, such as `'in/' || '2024-03-01'`, if wh can work it out. */
export function fixedText(expression: Expression, sql: string): string | undefined {
  const [side, another] = termOf(expression, { sql, scope: undefined, rowsOf: () => UNKNOWN_ROWS });
  return side?.kind === 'constant' && side.value.type === 'text' && !another ? side.value.text : undefined;
}
