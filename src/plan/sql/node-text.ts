import type { ParsedSql } from '../../analyze/reads/scans.ts';
import { isPython, type Node } from '../../compile/node.ts';
import { tokenize } from '../../sql/index.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { CodeHashes } from './code.ts';
import { definitionsIn, nameIn } from './definitions.ts';
import { parseTrial } from './parse.ts';
import { mayReadFiles } from './outside.ts';
import type { TrialRenderer, RenderVariant } from './render.ts';

export interface TextSources {
  readonly workspace: Workspace;
  readonly renderer: TrialRenderer;
  readonly code: CodeHashes;
}

/** The SQL that one node will run on a day, as far as it can be known beforehand. */
export interface NodeText {
  /** The ephemeral parents that aren't within `select`, by their names there. */
  readonly apart: ReadonlyMap<string, ParsedSql>;
  /** Undefined if the SQL that will run can't be known, or can't be parsed. */
  readonly select: ParsedSql | undefined;
  readonly isGuess: boolean;
  readonly readsFiles: boolean;
  /** The select and its ephemeral parents, comments included. */
  readonly all: string;
  /** The names in its hooks, and in the statements that its template sends. */
  readonly besideSelect: ReadonlySet<string>;
  /** The tables that those make for the select to read. */
  readonly created: readonly string[];
}

export async function nodeTextOf(
  node: Node,
  variant: RenderVariant,
  { workspace, renderer, code }: TextSources,
): Promise<NodeText> {
  const { syntax } = workspace.engine.dialect;
  const trial = await renderer.select(node, variant);
  const hooks = await code.hooksOf(node, variant);
  const statements = [...trial.statements, ...hooks.statements];
  const all = [...(trial.apart ?? []).map(({ body }) => body.sql), trial.sql ?? ''].join('\n');
  return {
    ...(await parseTrial(trial, workspace)),
    isGuess: trial.isGuess,
    readsFiles:
      (isPython(node) && mayReachOut(node)) ||
      mayReadFiles([trial.sql === undefined ? node.code : all, ...statements].join('\n')),
    all,
    besideSelect: new Set(statements.flatMap((sql) => tokenize(sql, syntax).map(nameIn))),
    created: definitionsIn(statements, syntax).map(({ name }) => name),
  };
}

/** Whether a Python model seems to fetch rows itself. One without parents can't have them from anywhere else. */
function mayReachOut({ parents, code }: Node): boolean {
  return (
    parents.length === 0 ||
    /\b(?:open|connect|scan_\w+|load\w*)\s*\(|\b(?:requests|urllib\d?|httpx|boto3|pathlib)\b/.test(code)
  );
}
