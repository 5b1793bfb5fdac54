import { extname } from 'node:path';
import type { Day } from '../../calendar/day.ts';
import type { ModelNode } from '../../compile/node.ts';
import { WhError } from '../../diagnostics/diagnostic.ts';
import type { Dialect } from '../../engine/engine.ts';
import { characterOf } from '../../project/source-settings.ts';
import type { Build } from '../build.ts';
import { locateInNode } from '../columns.ts';

const FORMATS = ['parquet', 'csv', 'json'] as const;
export type Options = Readonly<Record<string, unknown>>;

/** How the files of an external model are written. */
export interface OutputFormat {
  readonly name: (typeof FORMATS)[number];
  /** With the compression's own, as in `csv.gz`. */
  readonly extension: string;
  /** For `copy`, by their names in lower case, without `format` and `partition_by`. */
  readonly options: Options;
  readonly partitionBy: readonly string[];
  /** Whether the rows go to several files, even without partitions. */
  readonly isSplit: boolean;
}

const SYNONYMS: Readonly<Record<string, string>> = {
  delim: 'delimiter',
  sep: 'delimiter',
  nullstr: 'null',
  codec: 'compression',
};
const PACKED: Readonly<Record<string, string>> = { gzip: '.gz', zstd: '.zst' };

/** An external model on one day. */
export type Exporting = Pick<Build<ModelNode>, 'node' | 'project' | 'compiler'> & {
  readonly renderOptions: { readonly day: Day };
};

export function outputFormatOf(build: Exporting, location: string | undefined): OutputFormat {
  const { node, compiler, renderOptions } = build;
  const { config } = node;
  const stated = Object.entries({
    ...config.options,
    ...(config.delimiter && { delimiter: characterOf(config.delimiter) }),
  }).map(([key, value]) => [
    SYNONYMS[key.toLowerCase()] ?? key.toLowerCase(),
    // dbt's users quote some values themselves.
    typeof value === 'string'
      ? compiler.renderSetting(node, value, renderOptions.day).replace(/^'(.*)'$/s, '$1')
      : value,
  ]);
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
      location: locateInNode(build, 'format'),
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

export function isOn(value: unknown): boolean {
  return /^(?:true|1)$/i.test(String(value));
}

export function copyStatement(dialect: Dialect, select: string, path: string, format: OutputFormat): string {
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
  if (Array.isArray(value)) return `(${value.map((item) => optionLiteral(dialect, item)).join(', ')})`;
  return typeof value === 'string' && /^(?:\(.+\)|\{.+:.+\}|\*|\d+)$/s.test(value)
    ? value
    : optionLiteral(dialect, value);
}

export function optionLiteral(dialect: Dialect, value: unknown): string {
  if (typeof value === 'string') return dialect.quoteText(value);
  if (Array.isArray(value)) return `[${value.map((item) => optionLiteral(dialect, item)).join(', ')}]`;
  if (typeof value !== 'object' || value === null) return String(value);
  return `{${Object.entries(value)
    .map(([key, item]) => `${dialect.quoteText(key)}: ${optionLiteral(dialect, item)}`)
    .join(', ')}}`;
}
