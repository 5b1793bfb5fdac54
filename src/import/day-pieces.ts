// Symbols of the day as expressions of the template language.
import { FIELD_OF_DIGIT, operandOf, type DateField, type DateRule, type NumberRule } from './day-rules.ts';

interface Digit {
  readonly rule: DateRule;
  readonly field: DateField;
  /** In its field, from 0. */
  readonly place: number;
}

export type Meaning = Digit | NumberRule;

/** Plain text, or an expression: as it is printed in a tag, and as a string to compare. */
export type Piece = string | { readonly printed: string; readonly asText: string };

/** Digits that follow one another in a field. */
interface Run extends Digit {
  length: number;
}

const JAVA_LETTERS: Partial<Record<DateField, string>> = { Y: 'yyyy', m: 'MM', d: 'dd' };

export function piecesOf(text: string, meaningOf: (symbol: string) => Meaning | undefined): Piece[] {
  const items = runsOf(text, meaningOf);
  const pieces: Piece[] = [];
  for (let item; (item = items.shift()) !== undefined;) {
    if (typeof item === 'string') pieces.push(item);
    else if (!('rule' in item)) pieces.push({ printed: item.expression, asText: `(${item.expression} | string)` });
    else if (lettersOf(item, item.rule)) pieces.push(formatted(item, items));
    else {
      const slice = isWhole(item) ? '' : `[${item.place}:${item.place + item.length}]`;
      const expression = `${operandOf(item.rule)}.strftime('%${item.field}')${slice}`;
      pieces.push({ printed: expression, asText: expression });
    }
  }
  return pieces;
}

type Item = string | Run | NumberRule;

function runsOf(text: string, meaningOf: (symbol: string) => Meaning | undefined): Item[] {
  const items: Item[] = [];
  for (const character of text) {
    const [meaning, last] = [meaningOf(character), items.at(-1)];
    if (!meaning) items.push(typeof last === 'string' ? `${items.pop() as string}${character}` : character);
    else if (!('rule' in meaning)) items.push(meaning);
    else if (isRunOf(last, meaning.rule) && last.field === meaning.field && last.place + last.length === meaning.place)
      last.length++;
    else items.push({ ...meaning, length: 1 });
  }
  return items;
}

function isRunOf(item: Item | undefined, rule: DateRule): item is Run {
  return typeof item === 'object' && 'rule' in item && item.rule === rule;
}

function isWhole({ field, length }: Run): boolean {
  return length === FIELD_OF_DIGIT.split(field).length - 1;
}

function lettersOf(item: Item | undefined, rule: DateRule): string | undefined {
  if (!isRunOf(item, rule)) return undefined;
  return isWhole(item)
    ? JAVA_LETTERS[item.field]
    : item.field === 'Y' && item.place === 2 && item.length === 2
      ? 'yy'
      : undefined;
}

/** Takes from `rest` the further fields of the same date, with their separators, so that all are one pattern. */
function formatted(first: Run, rest: Item[]): Piece {
  const { rule } = first;
  let pattern = lettersOf(first, rule) ?? '';
  for (;;) {
    const separator = typeof rest[0] === 'string' && /^[-/_.]$/.test(rest[0]) ? rest[0] : '';
    const letters = lettersOf(rest[separator.length], rule);
    if (letters === undefined || (pattern + separator).endsWith(letters.charAt(0))) break;
    pattern += separator + letters;
    rest.splice(0, separator.length + 1);
  }
  const asText = `${operandOf(rule)}.format('${pattern}')`;
  return { printed: pattern === 'yyyy-MM-dd' ? rule.expression : asText, asText };
}
