import { extname } from 'node:path';
import type { ModelNode } from '../../compile/node.ts';
import { WhError } from '../../diagnostics/diagnostic.ts';
import type { Dialect } from '../../engine/engine.ts';
import { type Column, findColumn } from '../../engine/relation.ts';
import type { Build } from '../build.ts';
import { placeOf } from '../columns.ts';

const FORMATS = ['parquet', 'csv', 'json'] as const;
type Options = Readonly<Record<string, unknown>>;

/** How the files of an external model are written. */
export interface FileFormat {
  readonly name: (typeof FORMATS)[number];
  /** With the compression's own, as in `csv.gz`. */
  readonly extension: string;
  /** For `copy`, by their names in lower case, without `format` and `partition_by`. */
  readonly options: Options;
  readonly partitionBy: readonly string[];
  /** Whether the rows go to several files, even without partitions. */
  readonly isSplit: boolean;
}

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
const SYNONYMS: Readonly<Record<string, string>> = {
  delim: 'delimiter',
  sep: 'delimiter',
  nullstr: 'null',
  codec: 'compression',
};
const PACKED: Readonly<Record<string, string>> = { gzip: '.gz', zstd: '.zst' };

export function formatOf(build: Build<ModelNode>, location: string | undefined): FileFormat {
  const { node, compiler, renderOptions } = build;
  const { config } = node;
  const stated = Object.entries({ ...config.options, ...(config.delimiter && { delimiter: config.delimiter }) }).map(
    ([key, value]) => [
      SYNONYMS[key.toLowerCase()] ?? key.toLowerCase(),
      // dbt's users quote some values themselves.
      typeof value === 'string'
        ? compiler.renderSetting(node, value, renderOptions.day).replace(/^'(.*)'$/s, '$1')
        : value,
    ],
  );
  const { format, partition_by: partitions = [], ...options } = Object.fromEntries(stated) as Record<string, unknown>;
  const extension = extname(location?.replace(/\.(?:gz|zst)$/, '') ?? '')
    .slice(1)
    .toLowerCase();
  const implied = FORMATS.find((known) => known === extension) ?? ('delimiter' in options ? 'csv' : 'parquet');
  const wanted = (config.format ?? (typeof format === 'string' ? format : implied)).toLowerCase();
  const name = FORMATS.find((known) => known === wanted);
  if (!name) {
    throw new WhError({
      code: 'bad-setting',
      message: `An external model can't be written as "${wanted}".`,
      hint: 'Set format to parquet, csv or json.',
      location: placeOf(build, 'format'),
    });
  }
  const partitionBy = Array.isArray(partitions)
    ? partitions.map(String)
    : String(partitions)
        .replace(/^\((.*)\)$/s, '$1')
        .split(',');
  return {
    name,
    extension: name + (name === 'parquet' ? '' : (PACKED[String(options['compression']).toLowerCase()] ?? '')),
    options,
    partitionBy,
    isSplit: 'file_size_bytes' in options || 'row_groups_per_file' in options || isOn(options['per_thread_output']),
  };
}

function isOn(value: unknown): boolean {
  return /^(?:true|1)$/i.test(String(value));
}

export function copyStatement(dialect: Dialect, select: string, path: string, format: FileFormat): string {
  const options = [
    `format ${format.name}`,
    ...Object.entries(format.options).map(([key, value]) => `${dialect.quoteName(key)} ${copyValue(dialect, value)}`),
  ];
  if (format.partitionBy.length > 0)
    options.push(`partition_by (${format.partitionBy.map((name) => dialect.quoteName(name)).join(', ')})`);
  return `copy (\n${select}\n) to ${dialect.quoteText(path)} (${options.join(', ')})`;
}

/** Text in brackets, a star or a number is SQL already, as dbt-duckdb takes it. */
function copyValue(dialect: Dialect, value: unknown): string {
  if (Array.isArray(value)) return `(${value.map((item) => literal(dialect, item)).join(', ')})`;
  return typeof value === 'string' && /^(?:\(.+\)|\{.+:.+\}|\*|\d+)$/s.test(value) ? value : literal(dialect, value);
}

function literal(dialect: Dialect, value: unknown): string {
  if (typeof value === 'string') return dialect.quoteText(value);
  if (Array.isArray(value)) return `[${value.map((item) => literal(dialect, item)).join(', ')}]`;
  if (typeof value !== 'object' || value === null) return String(value);
  return `{${Object.entries(value)
    .map(([key, item]) => `${dialect.quoteText(key)}: ${literal(dialect, item)}`)
    .join(', ')}}`;
}

/** The select of files that match `patterns`. `partitions` are the columns that are in the names of folders. */
export function readStatement(
  build: Build<ModelNode>,
  format: FileFormat,
  patterns: readonly string[],
  { columns, partitions }: { readonly columns: readonly Column[]; readonly partitions: readonly string[] },
): string {
  const { dialect } = build.session;
  const own = build.node.config[`${format.name}_read_options`] as Options | undefined;
  const inFolders = columns.filter(({ name }) => partitions.includes(name));
  const inFiles = columns.filter(({ name }) => !findColumn(inFolders, name));
  const keepsTypes = build.daily || build.project.behaviour.exact_seed_types;
  const options = {
    hive_partitioning: inFolders.length > 0,
    ...(build.daily && format.name !== 'json' && { union_by_name: true }),
    ...(keepsTypes && inFolders.length > 0 && { hive_types: typesOf(inFolders) }),
    ...(own ?? (keepsTypes ? exactReading(format, inFiles) : {})),
  };
  const list = Object.entries(options)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${dialect.quoteName(key)} = ${literal(dialect, value)}`);
  // Named, so that a folder such as `env=prod` above the files adds no column.
  const items = keepsTypes && !own ? columns.map(({ name }) => dialect.quoteName(name)).join(', ') : '*';
  return `select ${items} from read_${format.name}(${literal(dialect, patterns)}, ${list.join(', ')})`;
}

function typesOf(columns: readonly Column[]): Options {
  return Object.fromEntries(columns.map(({ name, type }) => [name, type]));
}

/** Text files forget their types, and a guess would turn `007` into 7. */
function exactReading({ name, options }: FileFormat, columns: readonly Column[]): Options {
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
