import type { ModelNode } from '../../compile/node.ts';
import { WhError } from '../../diagnostics/diagnostic.ts';
import type { Column } from '../../engine/relation.ts';
import { NULL_FOLDER } from '../../ingest/files/folders.ts';
import type { Build } from '../build.ts';
import { locateInNode } from '../columns.ts';
import type { OutputFormat } from './format.ts';

/** The type with each of its scalars that `pattern` matches replaced. The names of a struct's fields stay as they are. */
function replaceScalars(type: string, pattern: RegExp, replacement: string): string {
  const scalar = new RegExp(String.raw`"[^"]*"|'[^']*'|\b(${pattern.source})(?=$|[,)[])`, 'g');
  return type.replace(scalar, (token, found?: string) => (found === undefined ? token : replacement));
}

export function holdsScalar(type: string, pattern: RegExp): boolean {
  return replaceScalars(type, pattern, '') !== type;
}

/** An expression of the column that the files hold unchanged. It fails on a value that they can't hold. */
export function writtenValue(build: Build<ModelNode>, format: OutputFormat, { name, type }: Column): string {
  const { dialect } = build.session;
  const value = dialect.quoteName(name);
  const unless = (condition: string, fault: string): string =>
    `case when ${condition} then ${dialect.failure(dialect.quoteText(`The column "${name}" ${fault}`))} else ${value} end`;
  const refuse = (fault: string): never => {
    const message = `The column "${name}" is ${type}, which ${fault}.`;
    throw new WhError({ code: 'unwritable-type', message, hint: 'Cast it to text.', location: locateInNode(build) });
  };

  if (format.partitionBy.includes(name)) {
    if (/^(?:BLOB|STRUCT|MAP|UNION)|\]$/.test(type)) refuse("can't be part of a folder's name");
    return unless(
      `cast(${value} as varchar) = '${NULL_FOLDER}'`,
      `is ${NULL_FOLDER}, which in a folder's name means NULL.`,
    );
  }
  if (format.name !== 'json' && /\bUNION\(/.test(type)) refuse(`${format.name} files can't hold`);
  if (format.name !== 'parquet') return value;

  const checked = holdsScalar(type, /INTERVAL/)
    ? unless(
        String.raw`regexp_matches(cast(${value} as varchar), ':\d\d\.\d{4}')`,
        'has an interval with microseconds, and Parquet keeps only milliseconds. Cast it to text, or use epoch_us().',
      )
    : value;
  // DuckDB would write a 128-bit integer, which any sum of integers is, as a double.
  const stored = replaceScalars(type, /U?HUGEINT/, 'DECIMAL(38,0)');
  return stored === type ? checked : `cast(${checked} as ${stored})`;
}
