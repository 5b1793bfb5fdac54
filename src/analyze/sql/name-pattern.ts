import { textOf, type Expression } from '../../engine/duckdb/scratch-syntax.ts';

type Test = (name: string, argument: string) => boolean | undefined;

const like =
  (flags: string): Test =>
  (name, pattern) => {
    const source = pattern.replace(/[^\p{L}\p{N}]/gu, (sign) =>
      sign === '%' ? '.*' : sign === '_' ? '.' : `\\u{${sign.codePointAt(0)?.toString(16)}}`,
    );
    return new RegExp(`^${source}$`, `su${flags}`).test(name);
  };

const not =
  (test: Test): Test =>
  (name, argument) =>
    !test(name, argument);

/** By the name of the function, or the type of the comparison. */
const TESTS: Readonly<Record<string, Test>> = {
  '~~': like(''),
  '~~*': like('i'),
  '!~~': not(like('')),
  '!~~*': not(like('i')),
  regexp_full_match: (name, pattern) => compilePattern(`^(?:${pattern})$`)?.test(name),
  regexp_matches: (name, pattern) => compilePattern(pattern)?.test(name),
  contains: (name, part) => name.includes(part),
  starts_with: (name, part) => name.startsWith(part),
  ends_with: (name, part) => name.endsWith(part),
  COMPARE_EQUAL: (name, other) => name === other,
  COMPARE_NOTEQUAL: (name, other) => name !== other,
};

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
  const operands = condition.left && condition.right ? [condition.left, condition.right] : (condition.children ?? []);
  if (condition.class === 'CONJUNCTION' || condition.type === 'OPERATOR_NOT') {
    const answers = operands.map((operand) => nameMatches(operand, name));
    if (answers.includes(undefined)) return undefined;
    if (condition.type === 'OPERATOR_NOT') return !answers[0];
    return condition.type === 'CONJUNCTION_AND' ? answers.every(Boolean) : answers.some(Boolean);
  }
  const [subject, ...rest] = operands;
  const texts = rest.flatMap((operand) => textOf(operand) ?? []);
  if ((subject?.class !== 'STAR' && subject?.class !== 'COLUMN_REF') || texts.length < rest.length) return undefined;
  if (condition.type === 'COMPARE_IN') return texts.includes(name);
  if (condition.type === 'COMPARE_NOT_IN') return !texts.includes(name);
  const kind = condition.function_name ?? condition.type;
  return texts.length === 1 && Object.hasOwn(TESTS, kind) ? TESTS[kind]?.(name, texts[0] ?? '') : undefined;
}
