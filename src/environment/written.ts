import { nameValue, type SqlDialect, type Token, tokenize } from '../sql/index.ts';

/** What a user's statement changes. */
export type Written =
  | { readonly kind: 'nothing' }
  | { readonly kind: 'relation'; readonly name: readonly string[]; readonly creates: boolean }
  /** A file, or something that can't be told. */
  | { readonly kind: 'other' };

const words = (text: string): ReadonlySet<string> => new Set(text.split(/\s+/));

const HARMLESS =
  words(`( select values table describe desc show summarize pivot unpivot set reset pragma call load install
  attach detach begin commit rollback checkpoint declare prepare cache uncache refresh add`);
const CHANGES_ROWS = words('insert update delete merge truncate');
const CHANGES_RELATION = words('create drop alter comment copy analyze vacuum');
/** What may stand between the verb and the name. */
const FILLERS = words(`or replace ignore into overwrite from if not exists on table view schema database macro function
  sequence type column unique index external materialized`);

export function writtenBy(statement: string, dialect: SqlDialect): Written {
  const tokens = outermost(tokenize(statement, dialect));
  const first = tokens[0]?.key ?? 'select';
  if (HARMLESS.has(first)) return { kind: 'nothing' };
  if (first !== 'with' && first !== 'from')
    return CHANGES_ROWS.has(first) || CHANGES_RELATION.has(first) ? targetOf(tokens) : { kind: 'other' };
  const verbs = tokens.flatMap(({ key }, at) =>
    CHANGES_ROWS.has(key) && FILLERS.has(tokens[at + 1]?.key ?? '') ? [at] : [],
  );
  const update = tokens.findIndex(({ key }, at) => key === 'update' && tokens[at - 1]?.key === ')');
  const [at = update, another] = verbs;
  if (at < 0) return { kind: 'nothing' };
  return another === undefined ? targetOf(tokens.slice(at)) : { kind: 'other' };
}

function targetOf([verb, ...rest]: readonly Token[]): Written {
  const keys = rest.map(({ key }) => key);
  const start = keys.findIndex((key) => !FILLERS.has(key));
  if (keys[start] === 'temp' || keys[start] === 'temporary' || start < 0) return { kind: 'nothing' };
  const before = keys.slice(0, start);
  const isIndex = verb?.key === 'create' && before.includes('index');
  const name = nameAt(rest, isIndex ? keys.indexOf('on') + 1 : start);
  if (verb?.key === 'copy' && keys[start + 2 * name.length - 1] !== 'from') return { kind: 'other' };
  if (name.length === 0) return { kind: 'other' };
  if (before.includes('column')) name.pop();
  // A schema is judged as a table in it would be.
  if (before.includes('schema') || before.includes('database')) name.push('');
  return { kind: 'relation', name, creates: verb?.key === 'create' && !isIndex };
}

function nameAt(tokens: readonly Token[], start: number): string[] {
  const name: string[] = [];
  for (let at = start; at === start || tokens[at - 1]?.key === '.'; at += 2) {
    const token = tokens[at];
    if (token?.kind !== 'word' && token?.kind !== 'quoted-name') break;
    name.push(nameValue(token));
  }
  return name;
}

/** Without what is inside brackets. */
function outermost(tokens: readonly Token[]): Token[] {
  let depth = 0;
  return tokens.filter(({ key }) => (key === '(' ? depth++ === 0 : key === ')' ? --depth === 0 : depth === 0));
}
