import type { JsonKey, JsonShape } from '../../loader.ts';
import { quoteText } from '../dialect.ts';
import type { Statements } from '../server.ts';

const STRICT = "map('allowSingleQuotes', 'false', 'allowNonNumericNumbers', 'false')";

/** A noncharacter, which Unicode keeps out of interchanged text. */
const MARK = '\uFDD0';

/** Possessive throughout, since Java's stack would overflow on a long line. */
const STRING = String.raw`"[^"\\]*+(?:\\.[^"\\]*+)*+"`;
const FRACTION = String.raw`-?\d++[.eE][\d.eE+-]*+`;
const NEXT_FRACTION = String.raw`\G((?:${STRING}|[^"\d-]++|-?\d++(?![.eE]))*+)(${FRACTION})`;

/** Spark stops reading after the first value, so a second one is put behind it, which must be reached. */
export function isJsonObject(text: string): string {
  const both = `from_json('[' || ${text} || ',{"${MARK}":""}]', 'array<map<string,string>>', ${STRICT})`;
  return `coalesce(regexp_like(${text}, '^\\\\s*[{]') and map_contains_key(get(${both}, 1), '${MARK}'), false)`;
}

export async function jsonKeys(statements: Statements, lines: string): Promise<JsonKey[]> {
  // With its first character marked, a string can be told from the number or the word that it spells.
  const marked = `regexp_replace(line, ${quoteText(String.raw`\G([^"]*+)"([^"\\]*+(?:\\.[^"\\]*+)*+")`)}, '$1"${MARK}$2')`;
  const rows = await statements.rows(`
    select substr(entry.key, 2) as name, coalesce(bool_or(left(entry.value, 1) in ('${MARK}', '{', '[')), false)
    from (${lines}) as lines
    lateral view posexplode(map_entries(from_json(${marked}, 'map<string,string>'))) as place, entry
    group by entry.key
    order by min(place), name`);
  return rows.map(([name, holdsText]) => ({ name: name ?? '', holdsText: holdsText === 'true' }));
}

export function jsonFields(lines: string, keys: readonly string[]): string {
  const fields = keys.map((key, index) => `${member('fields', key)} as c${index}`);
  // Through explode, so that a line is parsed once however often its fields are used.
  return `select ${fields.join(', ')} from (select explode(array(${membersOf('line', 'map')})) as fields from (${lines}) as lines) as parsed`;
}

export function fromJson(text: string, shape: JsonShape): string {
  // The name of a lambda's parameter must differ from those around it, which `text` has in it.
  const item = `_wh_item_${text.length}`;
  const members = membersOf(text, shape.kind === 'list' ? 'list' : 'map');
  const isShape = `regexp_like(${text}, '^\\\\s*\\\\${shape.kind === 'list' ? '[' : '{'}')`;
  if (shape.kind === 'struct') {
    const fields = shape.fields.map(({ name, convert }) => `${quoteText(name)}, ${convert(member(item, name))}`);
    return `if(${isShape}, transform(array(${members}), ${item} -> if(${item} is null, null, named_struct(${fields.join(', ')})))[0], null)`;
  }
  const converted = shape.convert(unmark(item));
  const all =
    shape.kind === 'list'
      ? `transform(${members}, ${item} -> ${converted})`
      : `transform_values(${members}, (${item}_key, ${item}) -> ${converted})`;
  return `if(${isShape}, ${all}, null)`;
}

/** Spark parses fractions into doubles, so they go through it as marked strings. */
function membersOf(text: string, kind: 'list' | 'map'): string {
  const marked = `regexp_replace(${text}, ${quoteText(NEXT_FRACTION)}, '$1"${MARK}$2"')`;
  return `from_json(${marked}, '${kind === 'list' ? 'array<string>' : 'map<string,string>'}', ${STRICT})`;
}

function member(members: string, key: string): string {
  return unmark(`try_element_at(${members}, ${quoteText(key)})`);
}

function unmark(value: string): string {
  return `regexp_replace(${value}, '"${MARK}([^"]*)"|^${MARK}', '$1')`;
}
