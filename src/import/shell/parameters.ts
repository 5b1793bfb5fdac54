// `$name`, and `${name…}` with its operators.
import { resolve } from 'node:path';
import type { ParameterExpansionPart, ParameterOperation, SimpleExpansionPart, Word } from 'unbash';
import { hasDay, NUMBER_SYMBOL, unknownIn } from '../symbols.ts';
import type { Amount } from './arithmetic.ts';
import { derive, Leave, placeOf, unknown, type Context } from './context.ts';
import { removeAffix, replaceMatches } from './patterns.ts';

/** A stretch of a word. Only what was `expanded` without quotes is split, and a `gap` parts the items of `"$@"`. */
export interface Piece {
  readonly text: string;
  readonly kind: 'bare' | 'quoted' | 'expanded' | 'gap';
}

/** The expansions of the words inside the braces. */
interface Inner {
  piecesOf(word: Word, context: Context): Piece[];
  text(word: Word, context: Context): string;
  pattern(word: Word, context: Context): string;
  calculated(text: string, context: Context): Amount;
}

export function expandParameter(
  part: SimpleExpansionPart | ParameterExpansionPart,
  kind: 'quoted' | 'expanded',
  context: Context,
  inner: Inner,
): Piece[] {
  const { parameter = part.text.slice(1), prefix, index, operation } = part as Partial<ParameterExpansionPart>;
  const subscript = index && inner.text(index, context);
  const every = [subscript, parameter].find((each) => each === '@' || each === '*');
  const name = prefix === '!' && !every ? (valuesOf(parameter, subscript, context, inner)[0] ?? '') : parameter;
  const pieces = (texts: readonly string[]): Piece[] =>
    every === '*' && kind === 'quoted'
      ? [{ text: texts.join((context.process.get('IFS') ?? ' ').charAt(0)), kind }]
      : (every ? texts : [texts[0] ?? '']).flatMap((text, at): Piece[] => [
          ...(at > 0 ? [{ text: '', kind: 'gap' } as const] : []),
          { text, kind },
        ]);
  if (unknownIn(name, subscript ?? '')) return pieces([unknownIn(name, subscript ?? '') ?? '']);
  if (prefix === '!' && every) return pieces([...(context.process.variables.get(name)?.items.keys() ?? [])]);
  let values = valuesOf(name, prefix === '!' ? undefined : subscript, context, inner);

  if (operation?.type === 'Default') {
    const isSet = operation.operator.startsWith(':') ? values.join('') !== '' : values.length > 0;
    const action = operation.operator.slice(-1);
    if (isSet !== (action === '+')) return pieces(values);
    if (action === '?') throw new Leave('exit', 1, placeOf(context));
    if (action === '=') context.process.set(name, inner.text(operation.operand, context));
    if (action === '=') return pieces([context.process.get(name) ?? '']);
    const given = inner.piecesOf(operation.operand, context);
    return [
      { text: '', kind },
      ...given.map((piece) => (piece.kind === 'quoted' || piece.kind === 'gap' ? piece : { ...piece, kind })),
    ];
  }
  // By custom, a name in capitals that the scripts never set is the scheduler's to set.
  if (
    values.length === 0 &&
    /^[A-Z][A-Z\d_]+$/.test(name) &&
    !context.process.variables.has(name) &&
    !new RegExp(`\\b${name}\\+?=`).test(context.script.text)
  )
    values = [context.host.symbols.unknown(`the variable ${name}, which --set can give`, placeOf(context), name)];
  if (prefix === '#')
    return [
      {
        text: every ? String(values.length) : (unknownIn(...values) ?? String(Array.from(values[0] ?? '').length)),
        kind,
      },
    ];
  if (!operation) return pieces(values);
  if (operation.type !== 'Slice' || !every)
    return pieces(values.map((value) => operated(value, operation, part.text, context, inner)));
  const items = name === every ? [context.process.name, ...values] : values;
  const bounds = boundsOf(operation, items.length, context, inner);
  return pieces(typeof bounds === 'string' ? [bounds] : items.slice(...bounds));
}

/** None if it isn't set. */
function valuesOf(name: string, subscript: string | undefined, context: Context, inner: Inner): readonly string[] {
  const { process } = context;
  if (name === '@' || name === '*') return process.args;
  if (/^\d+$/.test(name)) return [process.name, ...process.args].slice(Number(name), Number(name) + 1);
  if (name === '#') return [String(process.args.length)];
  if (name === '?' || name === 'PIPESTATUS') return [String(process.status)];
  if (name === 'PWD') return [process.folder];
  if (name === 'BASH_SOURCE') return [resolve(context.script.path)];
  if (name === '$' || name === '!') return [unknown('the id of a process', context)];
  const variable = process.variables.get(name);
  if (!variable) return [];
  if (subscript === '@' || subscript === '*') return [...variable.items.values()];
  const key =
    subscript === undefined || variable.isAssociative ? (subscript ?? '0') : inner.calculated(subscript, context);
  if (typeof key === 'string' && hasDay(key)) return [unknown('an item that depends on the day', context)];
  const value = variable.items.get(String(typeof key === 'number' && key < 0 ? key + variable.items.size : key));
  return value === undefined ? [] : [value];
}

function boundsOf(
  { offset, length }: ParameterOperation & { type: 'Slice' },
  size: number,
  context: Context,
  inner: Inner,
): [number, number] | string {
  const from = inner.calculated(inner.text(offset, context), context);
  const count = length ? inner.calculated(inner.text(length, context), context) : size;
  if (typeof from === 'string' || typeof count === 'string')
    return unknownIn(`${from}${count}`) ?? unknown('a slice whose place depends on the day', context);
  const start = from < 0 ? size + from : from;
  return start < 0 ? [0, 0] : [start, count < 0 ? size + count : start + count];
}

function operated(
  value: string,
  operation: ParameterOperation,
  written: string,
  context: Context,
  inner: Inner,
): string {
  const { operator } = operation;
  switch (operation.type) {
    case 'Remove':
      // This is how scripts take the leading zero off a month.
      if (operator === '#' && operation.operand.text === '0' && value.length === 2 && hasDay(value))
        return String(inner.calculated(value, context));
      return derive(written, [value, inner.pattern(operation.operand, context)], context, (text, pattern) =>
        removeAffix(text, operator, pattern),
      );
    case 'Replace': {
      const texts = [value, inner.pattern(operation.pattern, context), inner.text(operation.replacement, context)];
      return derive(written, texts, context, (text, pattern, replacement) =>
        replaceMatches(text, operator, pattern, replacement),
      );
    }
    case 'Slice': {
      const characters = Array.from(value);
      const hidden = NUMBER_SYMBOL.test(value) ? unknown(`the result of ${written}`, context) : unknownIn(value);
      const bounds = hidden ?? boundsOf(operation, characters.length, context, inner);
      return typeof bounds === 'string' ? bounds : characters.slice(...bounds).join('');
    }
    case 'CaseModification':
      return value.replace(operator.length === 2 ? /^[^]*/ : /^[^]/, (text) =>
        operator.startsWith('^') ? text.toUpperCase() : text.toLowerCase(),
      );
    default:
      return unknown(`the result of ${written}`, context);
  }
}
