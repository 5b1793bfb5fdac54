import type { ParsedSql } from '../../analyze/reads/scans.ts';
import { parseQuery } from '../../sql/index.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Trial } from './render.ts';

interface ParsedTrial {
  /** Undefined if the SQL that will run can't be known, or a part of it can't be parsed. */
  readonly select: ParsedSql | undefined;
  readonly apart: ReadonlyMap<string, ParsedSql>;
}

const UNKNOWN: ParsedTrial = { select: undefined, apart: new Map() };
const parsedTrials = new WeakMap<Trial, Promise<ParsedTrial>>();

export function parseTrial(trial: Trial, workspace: Workspace): Promise<ParsedTrial> {
  const parsed = parsedTrials.get(trial) ?? parseAll(trial, workspace);
  parsedTrials.set(trial, parsed);
  return parsed;
}

async function parseAll(trial: Trial, workspace: Workspace): Promise<ParsedTrial> {
  const select = trial.isGuess ? undefined : await parse(trial, workspace);
  const apart = new Map<string, ParsedSql>();
  for (const { name, body } of trial.apart ?? []) {
    const parent = await parse(body, workspace);
    if (!parent) return UNKNOWN;
    apart.set(name.replaceAll(/^["`]|["`]$/g, ''), parent);
  }
  return { select, apart };
}

async function parse(
  { sql, dialect }: Pick<Trial, 'sql' | 'dialect'>,
  { engine, project }: Workspace,
): Promise<ParsedSql | undefined> {
  if (sql === undefined) return undefined;
  const { syntax } = engine.dialect;
  const { query } = parseQuery(sql, dialect ?? syntax);
  if (!query || !dialect) return query && { sql, query };
  const { translateExpression } = await import('../../hive/index.ts');
  const destination = { syntax, timeZone: project.timezone };
  return { sql, query, translate: (expression, columns) => translateExpression(expression, columns, destination) };
}
