import type { RenderOptions } from '../compile/compiler.ts';
import { labelOf, type ModelNode, type RelationNode, type SeedNode, type SourceNode } from '../compile/node.ts';
import { WhError } from '../diagnostics/diagnostic.ts';
import type { Session } from '../engine/engine.ts';
import { findColumn, type Column } from '../engine/relation.ts';
import { readSeed, trialReading } from '../ingest/index.ts';
import { listOf } from '../project/config.ts';
import { locatePlace } from '../project/place.ts';
import { dayColumnOf } from '../project/storage.ts';
import { selectRows } from './fixture.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** The columns of nodes: of the table where there is one, and otherwise worked out, so that nothing need be built first. */
export class ColumnFinder {
  private readonly workspace: Workspace;
  private readonly session: Session;
  private readonly options: RenderOptions;
  private readonly known = new Map<RelationNode, readonly Column[]>();

  constructor(workspace: Workspace, session: Session, options: RenderOptions) {
    this.workspace = workspace;
    this.session = session;
    this.options = options;
  }

  async of(node: RelationNode): Promise<readonly Column[]> {
    const columns = this.known.get(node) ?? (await this.find(node));
    this.known.set(node, columns);
    return columns;
  }

  /** What to put after `from` for the rows of a seed's file. */
  stageSeed(node: SeedNode): Promise<string> {
    const { workspace, session, options } = this;
    return readSeed(trialReading(node, workspace, session, options), ({ sql }) => session.stage(sql));
  }

  private async find(node: RelationNode): Promise<readonly Column[]> {
    const { session } = this;
    if (node.kind === 'source' && node.table.externalLocation) return this.describe(node.table.externalLocation);
    const relation = this.options.relocate?.(node) ?? node.relation;
    const isStored = node.storage.kind !== 'ephemeral' && (await session.kindOf(relation));
    if (isStored) return this.describe(session.read(relation));
    if (node.kind === 'seed') return this.describe(await this.stageSeed(node));
    return node.kind === 'source' ? this.ofUnloadedSource(node) : this.ofUnbuiltModel(node);
  }

  private describe(from: string): Promise<Column[]> {
    return this.session.describe(`select * from ${from}`);
  }

  private ofUnloadedSource(node: SourceNode): Column[] {
    const { dialect } = this.session;
    const declared = node.columns.flatMap(({ name, dataType }) =>
      dataType ? [{ name, type: dialect.typeName(dataType) }] : [],
    );
    if (declared.length > 0) return node.origin ? withDays(declared, ['dt']) : declared;
    throw new WhError({
      code: 'unknown-columns',
      message: `The columns of ${labelOf(node)} aren't known, because its table doesn't exist yet.`,
      hint: 'Load it once, declare its columns with data_type, or give its rows with format: sql.',
      location: locatePlace(node.table.place),
    });
  }

  private async ofUnbuiltModel(node: ModelNode): Promise<readonly Column[]> {
    const { workspace, session } = this;
    const empty = new Map<RelationNode, string>();
    for (const parent of workspace.graph.parents(node.id)) {
      if (!('relation' in parent) || parent.kind === 'test') continue;
      empty.set(parent, `(${selectRows([], await this.of(parent), session.dialect)})`);
    }
    const substitute = (parent: RelationNode): string | undefined => empty.get(parent);
    const { sql } = await workspace.compiler.render(node, {
      ...this.options,
      isFirstDay: true,
      isIncremental: false,
      substitute,
    });
    return withDays(await session.describe(sql), addedDayColumns(node));
  }
}

function addedDayColumns({ storage }: ModelNode): readonly string[] {
  return storage.kind === 'snapshot' ? ['start_date', 'end_date'] : listOf(dayColumnOf(storage));
}

function withDays(columns: readonly Column[], names: readonly string[]): Column[] {
  return [...columns, ...names.filter((name) => !findColumn(columns, name)).map((name) => ({ name, type: 'date' }))];
}
