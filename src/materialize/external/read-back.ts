import type { ModelNode } from '../../compile/node.ts';
import type { Session } from '../../engine/engine.ts';
import type { Members } from '../../engine/loader.ts';
import { type Column, findColumn } from '../../engine/relation.ts';
import { mapMembers, membersOf } from '../../ingest/columns/nested-type.ts';
import type { Build } from '../build.ts';
import { type OutputFormat, isOn, optionLiteral, type Options } from './format.ts';
import { holdsScalar } from './written-value.ts';

/** The options that say how CSV is spelled, with their defaults. Reading needs them too. */
const CSV_SPELLING: Options = {
  delimiter: ',',
  quote: '"',
  escape: undefined,
  null: undefined,
  header: true,
  dateformat: undefined,
  timestampformat: undefined,
};
const FILE_COLUMN = '_wh_file';

/** DuckDB writes these to JSON exactly, but its reader takes a decimal through a double, and garbles or refuses the rest. */
const MISREAD_FROM_JSON = /DECIMAL\((?:1[6-9]|[23]\d),\d+\)|BLOB|BIT|BIGNUM/;

/** The select of files that match `patterns`. `partitions` are the columns that are in the names of folders. */
export function readStatement(
  build: Build<ModelNode>,
  format: OutputFormat,
  patterns: readonly string[],
  { columns, partitions }: { readonly columns: readonly Column[]; readonly partitions: readonly string[] },
): string {
  const { session } = build;
  const { dialect } = session;
  const own = build.node.config[`${format.name}_read_options`] as Options | undefined;
  const keepsTypes = build.daily || build.project.behaviour.exact_seed_types;
  const isExact = keepsTypes && !own;
  const inFolders = columns.filter(({ name }) => partitions.includes(name));
  const inFiles = columns.filter(({ name }) => !findColumn(inFolders, name));
  const textInFolders = inFolders.filter(({ type }) => type === 'VARCHAR');
  const typedInFolders = keepsTypes ? inFolders : textInFolders;
  const mendsFolders = textInFolders.length > 0 && !(own && ('filename' in own || 'hive_partitioning' in own));
  const parsesItself = isExact && format.name === 'json' && inFiles.some(isMisreadFromJson);

  const options = {
    hive_partitioning: inFolders.length > 0,
    ...(build.daily && format.name !== 'json' && { union_by_name: true }),
    ...(typedInFolders.length > 0 && { hive_types: typesOf(typedInFolders) }),
    ...(mendsFolders && { filename: FILE_COLUMN }),
    ...(own ?? (isExact && !parsesItself ? exactReading(format, inFiles) : {})),
  };
  const list = Object.entries(options)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${dialect.quoteName(key)} = ${optionLiteral(dialect, value)}`);
  const files = `read_${parsesItself ? 'json_objects' : format.name}(${optionLiteral(dialect, patterns)}, ${list.join(', ')})`;

  const item = (column: Column): string => {
    const name = dialect.quoteName(column.name);
    if (textInFolders.includes(column) && mendsFolders) return `${folderText(session, column)} as ${name}`;
    if (inFolders.includes(column)) return name;
    if (parsesItself) return `${jsonMember(session, column)} as ${name}`;
    return format.name === 'parquet' ? `cast(${name} as ${column.type}) as ${name}` : name;
  };
  // Named, so that a folder such as `env=prod` above the files adds no column.
  if (isExact) return `select ${columns.map(item).join(', ')} from ${files}`;
  const mended = mendsFolders ? ` exclude (${FILE_COLUMN}) replace (${textInFolders.map(item).join(', ')})` : '';
  return `select *${mended} from ${files}`;
}

function typesOf(columns: readonly Column[]): Options {
  return Object.fromEntries(columns.map(({ name, type }) => [name, type]));
}

/** DuckDB reads the folder `code=NULL` as NULL, though it writes one only for that text. */
function folderText({ dialect }: Session, { name }: Column): string {
  const folder = encodeURIComponent(name).replace(/[.*()]/g, '\\$&');
  const word = `regexp_extract(${FILE_COLUMN}, ${dialect.quoteText(String.raw`[/\\]${folder}=((?i)null)[/\\]`)}, 1)`;
  return `coalesce(${dialect.quoteName(name)}, nullif(${word}, ''))`;
}

function isMisreadFromJson({ type }: Column): boolean {
  return holdsScalar(type, MISREAD_FROM_JSON);
}

/** The column's value in the line that `read_json_objects` calls `json`. */
function jsonMember({ dialect, loader }: Session, column: Column): string {
  if (!isMisreadFromJson(column)) {
    const structure = dialect.quoteText(JSON.stringify({ [column.name]: column.type }));
    return `json_transform(json, ${structure}).${dialect.quoteName(column.name)}`;
  }
  const fromJson = (text: string, members: Members<string>): string =>
    loader.sql.fromJson(text, { ...mapMembers(members, convert), refuseRepeat: () => 'null' });
  const convert =
    (type: string) =>
    (text: string): string => {
      const members = membersOf(type);
      return `cast(${members ? fromJson(text, members) : text} as ${type})`;
    };
  const line = fromJson('cast(json as varchar)', { kind: 'struct', fields: [column] });
  return `(${line}).${dialect.quoteName(column.name)}`;
}

/** Text files forget their types, and a guess would turn `007` into 7. */
function exactReading({ name, options }: OutputFormat, columns: readonly Column[]): Options {
  if (name === 'parquet') return {};
  if (name === 'json') return { columns: typesOf(columns) };
  const {
    delimiter,
    null: nullstr,
    header,
    ...rest
  } = Object.fromEntries(Object.entries(CSV_SPELLING).map(([key, usual]) => [key, options[key] ?? usual]));
  const typing = isOn(header) ? { types: typesOf(columns) } : { columns: typesOf(columns) };
  return {
    ...rest,
    escape: rest['escape'] ?? rest['quote'],
    delim: delimiter,
    nullstr,
    header: isOn(header),
    skip: 0,
    comment: '',
    allow_quoted_nulls: false,
    ...typing,
  };
}
