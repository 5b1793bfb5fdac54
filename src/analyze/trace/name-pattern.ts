import type { Expression } from '../../sql/index.ts';
import { literalText } from './functions.ts';

type NameTest = (name: string, argument: string) => boolean | undefined;

const like =
  (flags: string): NameTest =>
  (name, pattern) => {
    const source = pattern.replace(/[^\p{L}\p{N}]/gu, (sign) =>
      sign === '%' ? '.*' : sign === '_' ? '.' : `\\u{${sign.codePointAt(0)?.toString(16)}}`,
    );
    return new RegExp(`^${source}$`, `su${flags}`).test(name);
  };

const matchesWhole: NameTest = (name, pattern) => compilePattern(`^(?:${pattern})$`)?.test(name);

/** By the operator, or the name of the function. */
const TESTS = new Map<string, NameTest>([
  ['like', like('')],
  ['ilike', like('i')],
  ['similar to', matchesWhole],
  ['~', matchesWhole],
  ['regexp_full_match', matchesWhole],
  ['regexp_matches', (name, pattern) => compilePattern(pattern)?.test(name)],
  ['contains', (name, part) => name.includes(part)],
  ['starts_with', (name, part) => name.startsWith(part)],
  ['ends_with', (name, part) => name.endsWith(part)],
  ['=', (name, other) => name === other],
  ['<>', (name, other) => name !== other],
]);

/** Undefined where JavaScript would read the pattern differently from DuckDB's RE2, or not at all. */
export function compilePattern(pattern: string): RegExp | undefined {
  if (/\[:|\\[AzQ]/.test(pattern)) return undefined;
  const caseless = pattern.startsWith('(?i)');
  try {
    return new RegExp(caseless ? pattern.slice('(?i)'.length) : pattern, caseless ? 'iu' : 'u');
  } catch {
    return undefined;
  }
}

/** Whether a column passes the condition in `* LIKE 'a%'` or `COLUMNS(c -> ...)`. Undefined if it isn't understood. */
export function nameMatches(condition: Expression, name: string): boolean | undefined {
  const test = (operator: string, [subject, argument, more]: readonly Expression[]): boolean | undefined => {
    const text = literalText(argument);
    const isName = subject?.kind === 'star' || subject?.kind === 'column';
    return isName && text !== undefined && !more ? TESTS.get(operator)?.(name, text) : undefined;
  };
  switch (condition.kind) {
    case 'logical':
      return combined(
        condition.operator,
        condition.operands.map((operand) => nameMatches(operand, name)),
      );
    case 'unary':
      return condition.operator === 'not' ? flipped(nameMatches(condition.operand, name), true) : undefined;
    case 'like': {
      const { operator, operand, pattern, escape, negated } = condition;
      return escape ? undefined : flipped(test(operator, [operand, pattern]), negated);
    }
    case 'in': {
      const { operand, among, negated } = condition;
      if (among.kind !== 'row' && among.kind !== 'list') return undefined;
      const answers = among.items.map((item) => test('=', [operand, item]));
      return flipped(combined('or', answers), negated);
    }
    case 'binary':
      return test(condition.operator, [condition.left, condition.right]);
    case 'call':
      return condition.qualifier.length > 0 ? undefined : test(condition.name.text.toLowerCase(), condition.args);
    default:
      return undefined;
  }
}

function combined(operator: 'and' | 'or', answers: readonly (boolean | undefined)[]): boolean | undefined {
  if (answers.includes(undefined)) return undefined;
  return operator === 'and' ? answers.every(Boolean) : answers.some(Boolean);
}

function flipped(answer: boolean | undefined, negated: boolean): boolean | undefined {
  return answer === undefined ? undefined : answer !== negated;
}
