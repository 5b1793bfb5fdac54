import { nameValue, stringValue, tokenize, type SqlDialect } from '../sql/index.ts';

/** The words of which databases make their complaints about a value. None of them tells anything of a person. */
const PROSE = new Set(
  `a access after already an and are argument array as at be because before between but by byte can can't cannot cast casting
  character check column commit conflict constraint conversion convert could data date denied destination device directory
  division does doesn't duplicate element empty end error exist exists expected expression failed field file for foreign
  format found from function has have in index input instead integer into invalid is it its key keys left length line list
  malformed map memory missing more multiple must no not null number numeric of on one only or out overflow parse parsing
  permission position primary range read referenced representation returned row rows scalar single source space specifier
  string struct subquery syntax table target than that the this time timestamp to too transaction type unexpected unique
  unknown unsupported use used value values violated violates violation was when while with write zero zone according
  addition subtraction multiplication`.split(/\s+/),
);

const TYPE =
  /^(?:U?(?:TINY|SMALL|BIG|HUGE)?INT(?:EGER|8|16|32|64|128)?|BOOL(?:EAN)?|FLOAT|DOUBLE|DECIMAL(?:\(\d\d?,\d\d?\))?|VARCHAR|STRING|BLOB|UUID|JSON|CSV|DATE|TIME(?:STAMP\w{0,4})?|INTERVAL|STRUCT|LIST|MAP|ENUM)$/;

const HIDDEN = '(hidden)';

/**
 * A database quotes a value in any way or in none, so what to keep is listed, and not what to hide: plain words, types,
 * and the words that the failed statement itself spells out. Further lines are left out, since they often copy the input.
 */
export function withoutValues(message: string, statement: string, dialect: SqlDialect): string {
  const written = wordsWritten(statement, dialect);
  const isKept = (word: string): boolean => {
    if (TYPE.test(word.replace(/^"|"?[.,:;!]?$/g, ''))) return true;
    const bare = word.replace(/[.,:;!]$/, '');
    return PROSE.has(bare.toLowerCase()) || written.has(word) || bare.split('.').every((part) => written.has(part));
  };
  const [line = ''] = message.split('\n', 1);
  const words = line.split(/\s+/).map((word) => (isKept(word) ? word : HIDDEN));
  return words.filter((word, at) => word !== HIDDEN || words[at - 1] !== HIDDEN).join(' ');
}

/** Its names, and the text that it gives to `error`. Any other string may be a value that a template fetched. */
function wordsWritten(statement: string, dialect: SqlDialect): Set<string> {
  const words = new Set<string>();
  const tokens = tokenize(statement, dialect);
  let depthInError = 0;
  for (const [at, token] of tokens.entries()) {
    const opensError = token.key === '(' && /^(?:raise_)?error$/.test(tokens[at - 1]?.key ?? '');
    if (opensError || depthInError > 0) depthInError += Number(token.key === '(') - Number(token.key === ')');
    if (token.kind === 'word' || token.kind === 'quoted-name') words.add(nameValue(token));
    if (token.kind !== 'string' || depthInError === 0) continue;
    for (const word of stringValue(token, dialect).split(/\s+/)) words.add(word);
  }
  return words;
}
