import type { SqlError } from '../sql-error.ts';

/** Why DuckDB refused a select. `outside` is a file or an extension that it couldn't reach. */
export interface Fault {
  readonly kind: 'syntax' | 'column' | 'function' | 'table' | 'outside' | 'type' | 'other';
  /** What wasn't found. */
  readonly name: string | undefined;
  readonly message: string;
  /** The fix, where the fault is a well-known slip. */
  readonly hint: string | undefined;
  /** The names that DuckDB offers in its place. */
  readonly candidates: readonly string[];
  /** In the select. */
  readonly offset: number | undefined;
}

const KINDS: readonly (readonly [Fault['kind'], RegExp])[] = [
  ['syntax', /^Parser error/],
  ['outside', /^(?:IO|HTTP|Permission|Missing Extension|Extension Autoloading) error|exists in the \w+ extension/i],
  ['function', /(?:Function|Type) with name (.+) does not exist/],
  ['table', /Table with name "?(.+?)"? does not exist/],
  ['table', /Catalog "(.+)" does not exist/],
  ['column', /Referenced column "?(.+?)"? (?:was )?not found/],
  ['column', /(?:does not have a column named|Could not find key|Referenced table) "(.+?)"/],
  ['column', /Column "(.+?)" (?:in \w+ list not found|does not exist|was selected but was not found)/],
  ['column', /No matching columns found|could not be found/],
  ['type', /No function matches|Cannot (?:compare|mix|combine|deduce)|^Conversion error|best candidate function/],
];

export function faultOf(error: SqlError, select: string): Fault {
  const [first = ''] = error.message.split('\n', 1);
  const [kind, pattern] = KINDS.find(([, each]) => each.test(first)) ?? ['other', undefined];
  const offered = /\n(?:Candidate (?:bindings|tables|Entries):|Did you mean)(.*)/.exec(error.message)?.[1] ?? '';
  const offset = error.offset === undefined ? undefined : error.offset - error.statement.indexOf(select);
  return {
    kind,
    name: pattern?.exec(first)?.[1],
    message: first.replace(/^[\w ]+? error: /, '').replace(/!$/, '.'),
    hint: error.diagnostics[0]?.hint,
    candidates: [...offered.matchAll(/"([^"]+)"/g)].map(([, name = '']) => name),
    offset: offset === undefined ? undefined : Math.max(0, Math.min(offset, select.trimEnd().length)),
  };
}
