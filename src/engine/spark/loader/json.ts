import { keyIs, MARK } from '../../json-text.ts';
import type { JsonKey, JsonLines, JsonShape } from '../../loader.ts';
import { quoteText } from '../dialect.ts';
import type { Statements } from '../server.ts';

const STRICT = "map('allowSingleQuotes', 'false', 'allowNonNumericNumbers', 'false')";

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
  // With its start marked, a string can be told from the number or the word that it spells.
  const marked = `regexp_replace(line, ${quoteText(String.raw`\G([^"]*+)"([^"\\]*+(?:\\.[^"\\]*+)*+")`)}, '$1"${MARK}$2')`;
  const rows = await statements.rows(`
    select substr(entry.key, ${MARK.length + 1}) as name,
      coalesce(bool_or(startswith(entry.value, '${MARK}') or left(entry.value, 1) in ('{', '[')), false),
      bool_or(size(array_distinct(map_keys(object))) < size(object)),
      bool_or(startswith(entry.value, '${MARK}')) and bool_or(regexp_like(entry.value, '^-?[0-9]'))
    from (select explode(array(from_json(${marked}, 'map<string,string>'))) as object from (${lines}) as lines) as objects
    lateral view posexplode(map_entries(object)) as place, entry
    group by entry.key
    order by min(place), name`);
  return rows.map(([name, holdsText, repeats, mixes]) => ({
    name: name ?? '',
    holdsText: holdsText === 'true',
    meetsRepeats: repeats === 'true',
    mixesNumbers: mixes === 'true',
    mayHoldFractions: true,
  }));
}

export function jsonFields({ lines, checked }: JsonLines, keys: readonly JsonKey[]): string {
  const fields = keys.map(({ name }, index) => `${member('fields', name)} as c${index}`);
  // Through explode, so that a line is parsed once however often its fields are used.
  return `select ${fields.join(', ')} from (select explode(array(${membersOf('line', 'map')})) as fields from (${checked(lines)}) as lines) as parsed`;
}

export function fromJson(text: string, shape: JsonShape): string {
  // The name of a lambda's parameter must differ from those around it, of which `text` has the innermost.
  const members = `_wh_members_${Number(/_wh_members_(\d+)/.exec(text)?.[1] ?? 0) + 1}`;
  const isShape = `regexp_like(${text}, '^\\\\s*\\\\${shape.kind === 'list' ? '[' : '{'}')`;
  const value = `if(${members} is null, null, ${converted(members, shape)})`;
  return `if(${isShape}, ${binding(members, membersOf(text, shape.kind === 'list' ? 'list' : 'map'), value)}, null)`;
}

/** Computes `value` once, for a `body` that calls it `name`. */
function binding(name: string, value: string, body: string): string {
  return `transform(array(${value}), ${name} -> ${body})[0]`;
}

function converted(members: string, shape: JsonShape): string {
  const item = `${members}_item`;
  if (shape.kind === 'list') return `transform(${members}, ${item} -> ${shape.item(unmark(item))})`;
  if (shape.kind === 'map') {
    const keys = `map_keys(${members})`;
    const repeated = `filter(${keys}, (${item}, ${item}_place) -> array_position(${keys}, ${item}) <= ${item}_place)[0]`;
    const entry = `struct(${shape.key(`${item}.key`)}, ${shape.item(unmark(`${item}.value`))})`;
    return `if(size(array_distinct(${keys})) < size(${keys}), ${shape.refuseRepeat(repeated)},
      map_from_entries(transform(map_entries(${members}), ${item} -> ${entry})))`;
  }
  const [found, text] = [`${members}_found`, `${members}_text`];
  const fields = shape.fields.map(({ name, type: convert }) => {
    const matching = `filter(map_entries(${members}), ${item} -> ${keyIs(`${item}.key`, name, shape.fields, { quoteText, squeeze })})`;
    const values = `array_distinct(array_compact(transform(${matching}, ${item} -> ${unmark(`${item}.value`)})))`;
    const only = binding(
      found,
      values,
      `if(size(${found}) > 1, ${shape.refuseRepeat(quoteText(name))}, get(${found}, 0))`,
    );
    return `${quoteText(name)}, ${binding(text, only, convert(text))}`;
  });
  return `named_struct(${fields.join(', ')})`;
}

function squeeze(text: string): string {
  return `regexp_replace(${text}, ${quoteText(String.raw`[\s_-]+`)}, '_')`;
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
