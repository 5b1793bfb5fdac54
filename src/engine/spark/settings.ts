import { WhError } from '../../diagnostics/diagnostic.ts';
import type { SparkTarget } from '../../project/spark-target.ts';
import { bare } from './script.ts';

/** What wh's own statements rely on. */
const FIXED: Readonly<Record<string, string>> = {
  // Or else `${x}` in a user's text would vanish.
  'spark.sql.variable.substitute': 'false',
  'spark.sql.parser.escapedStringLiterals': 'false',
  // Or else overwriting one partition would delete all the others.
  'spark.sql.sources.partitionOverwriteMode': 'dynamic',
  'hive.exec.dynamic.partition.mode': 'nonstrict',
  // Each of these would let rows go missing, or ragged ones pass, without a word.
  'spark.sql.files.ignoreCorruptFiles': 'false',
  'spark.sql.files.ignoreMissingFiles': 'false',
  'spark.sql.csv.parser.columnPruning.enabled': 'false',
  // Or else the type of a wide struct would be described in short.
  'spark.sql.debug.maxToStringFields': '100000',
  // For GBK.
  'spark.sql.legacy.javaCharsets': 'true',
  // The server logs every statement, the one that reads from another database included.
  'spark.sql.redaction.string.regex': String.raw`\bpassword '(?:[^'\\]++|\\.)*+'`,
};

/** A target may set these otherwise. */
const DEFAULTS: Readonly<Record<string, string>> = {
  // So that SQL means what it means on DuckDB.
  'spark.sql.ansi.enabled': 'true',
  'spark.sql.ansi.doubleQuotedIdentifiers': 'true',
  // Or else a time that only the old parser would take is an error, even to try_to_timestamp.
  'spark.sql.legacy.timeParserPolicy': 'CORRECTED',
  // Some metastores can't filter partitions by a date. Spark then does it, by their names.
  'spark.sql.hive.metastorePartitionPruningFallbackOnException': 'true',
  'spark.sql.hive.metastorePartitionPruningFastFallback': 'true',
};

/** Whether `"a"` is a name in the target's sessions. Spark asks for both settings. */
export function quotesNamesAsAnsi({ settings }: SparkTarget): boolean {
  const all = { ...DEFAULTS, ...settings };
  return ['spark.sql.ansi.enabled', 'spark.sql.ansi.doubleQuotedIdentifiers'].every(
    (key) => all[key]?.toLowerCase() === 'true',
  );
}

/** The statements that set up a session. Variables are switched off first. */
export function sessionSetup({ settings }: SparkTarget, timeZone: string | undefined): string[] {
  const fixed = timeZone === undefined ? FIXED : { ...FIXED, 'spark.sql.session.timeZone': timeZone };
  for (const [key, value] of Object.entries(settings)) refuseChange(fixed, key, value);
  return Object.entries({ ...fixed, ...DEFAULTS, ...settings }).map(([key, value]) => `set ${key}=${value}`);
}

/** For a user's own statement, whose effect on the session would reach every publish. */
export function refuseUnsafeSetting(statement: string): void {
  const [, verb, key, value] = /^(set|reset)\b\s*`?([\w.]*)`?\s*(?:=\s*(.*))?$/is.exec(bare(statement)) ?? [];
  if (key === undefined) return;
  if (verb?.toLowerCase() === 'reset')
    for (const each of key ? [key] : Object.keys(FIXED)) refuseChange(FIXED, each, '');
  else if (value !== undefined) refuseChange(FIXED, key, value);
}

function refuseChange(fixed: Readonly<Record<string, string>>, key: string, value: string): void {
  if (!Object.hasOwn(fixed, key) || fixed[key]?.toLowerCase() === value.toLowerCase()) return;
  throw new WhError({
    code: 'fixed-setting',
    message: `The setting ${key} can't be changed: wh needs it to be ${fixed[key]}.`,
    hint: "Remove it from the target's settings, or from the hook.",
  });
}
