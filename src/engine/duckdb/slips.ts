/** The macros that stand for a function of Hive's, or that look like one. */
const MACRO = /^(?:ref|source|var|mask_\w+|get_json_object|parse_url|explode|collect_set|named_struct)$/;

const IN_PLACE_OF = new Map([
  ['nvl', 'coalesce(a, b)'],
  ['collect_list', 'list(a)'],
  ['size', 'len(a)'],
  ['to_date', 'cast(a as date)'],
  ['date_format', "strftime(a, '%Y-%m-%d')"],
  ['unix_timestamp', 'epoch(a)'],
  ['from_unixtime', 'to_timestamp(a)'],
  ['add_months', 'a + to_months(n)'],
  ['date_sub', 'cast(a as date) - n'],
  ['datediff', 'cast(a as date) - cast(b as date)'],
]);

/** How far around a fault its cause is looked for. */
const REACH = 100;

/** The fix for a refusal that comes of a habit from Hive, or of a slip in mixing Jinja with SQL. */
export function hintForSlip(message: string, statement: string, offset: number | undefined): string | undefined {
  const [headline = ''] = message.split('\n', 1);
  const called = /(?:Function with name |No function matches .*?')(\w+)/.exec(headline)?.[1]?.toLowerCase();
  if (called !== undefined) return hintForCall(called);
  if (/`__postfix|at or near "`"/.test(headline)) return 'Put a name in double quotes, not in backticks.';

  const lookalike = /"[^"]*([，；（）＝＊‘’“”])[^"]*"/.exec(headline)?.[1];
  if (lookalike !== undefined && /not found|syntax error/.test(headline)) {
    return `SQL reads ${lookalike} as part of a name. If it is meant as punctuation, type the ASCII character.`;
  }
  if (offset === undefined) return undefined;
  const before = statement.slice(Math.max(0, offset - REACH), offset);
  const after = statement.slice(offset, offset + REACH);
  if (headline.includes('syntax error')) return hintForSyntax(before, after);
  if (/INTEGER.*DATE|DATE.*INTEGER/.test(headline) && /[\s=<>(]\d{4}-\d\d-\d\d/.test(before.slice(-11) + after)) {
    return "A day without quotes is a subtraction. Write '{{ run_date }}'.";
  }
  if (/invalid date field format: "\d{8}"/.test(headline)) {
    return "Write a date as 2022-06-08, which is how '{{ run_date }}' prints, or read it with strptime(a, '%Y%m%d').";
  }
  if (/Referenced column .* not found/.test(headline) && /[=(,]\s*$|like\s+$/i.test(before) && after.startsWith('"')) {
    return 'Double quotes make the name of a column. If this is text, put it in single quotes.';
  }
  return undefined;
}

function hintForCall(name: string): string | undefined {
  if (MACRO.test(name)) return `${name} is Jinja, not SQL: write {{ ${name}(...) }}, with its arguments in quotes.`;
  const other = IN_PLACE_OF.get(name);
  return other && `In place of Hive's ${name}, DuckDB has ${other}.`;
}

function hintForSyntax(before: string, after: string): string | undefined {
  if (/^lateral\s+view\b/i.test(after))
    return "In place of a lateral view, put {{ explode('...') }} in the select list.";
  if (/^(?:distribute|sort|cluster)\s+by\b/i.test(after) || /\b(?:distribute|sort|cluster)\s+$/i.test(before)) {
    return 'Leave this clause out, or use order by.';
  }
  if (/^(?:select|with)\b/i.test(after) && /\b(?:from|join)\s+$/i.test(before)) {
    return 'Put brackets around a select that is read from, also when a macro writes it: from ({{ ... }}) as name.';
  }
  const line = before.slice(before.lastIndexOf('\n') + 1) + after;
  return /^\s*(?:set\s+\w+\.|use\s+\w+\s*;|insert\s+(?:overwrite|into)\b|(?:create|drop)\s+(?:external\s+)?table\b)/i.test(
    line,
  )
    ? 'A model is one select. Leave out set, use, create and insert: config() says how the rows are stored.'
    : undefined;
}
