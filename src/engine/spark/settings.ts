import { WhError } from '../../diagnostics/diagnostic.ts';
import type { SparkTarget } from '../../project/spark-target.ts';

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
  // The server logs every statement, the one that reads from MySQL included.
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

/** The statements that set up a session. Variables are switched off first. */
export function sessionSetup({ settings }: SparkTarget, timeZone: string | undefined): string[] {
  const fixed = { ...FIXED, ...(timeZone && { 'spark.sql.session.timeZone': timeZone }) } as Record<string, string>;
  const clash = Object.keys(fixed).find(
    (key) => key in settings && settings[key]?.toLowerCase() !== fixed[key]?.toLowerCase(),
  );
  if (clash !== undefined) {
    throw new WhError({
      code: 'fixed-setting',
      message: `The target sets ${clash}, which wh needs to be ${fixed[clash]}.`,
      hint: "Remove it from the target's settings.",
    });
  }
  return Object.entries({ ...fixed, ...DEFAULTS, ...settings }).map(([key, value]) => `set ${key}=${value}`);
}
