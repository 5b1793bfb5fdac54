import { noting } from '../../cache/index.ts';
import { WhError } from '../../diagnostics/diagnostic.ts';
import { locate, type Location } from '../../diagnostics/location.ts';
import type { Column } from '../../engine/relation.ts';
import { locateSetting } from '../../project/resolve-config.ts';
import type { SqlDialect } from '../../sql/index.ts';
import { parseQuery, tablesOf } from '../../sql/index.ts';
import {
  callAsync,
  hasJinja,
  locateSite,
  renderAsync,
  str,
  type Globals,
  type Keywords,
  type Template,
  type Value,
} from '../../template/index.ts';
import type { RenderedSql, RenderOptions } from '../compiler.ts';
import { Context } from '../context/context.ts';
import { nodeRelation } from '../context/node-relation.ts';
import type { Database } from '../context/scope.ts';
import { embeddedTemplate } from '../embedded.ts';
import { renderArguments, testCall, testMacro, unknownTest, type Generic } from '../generic-test.ts';
import { materializationOf } from '../materialization.ts';
import {
  isHive,
  isPython,
  labelOf,
  type Node,
  type NodeId,
  type RelationNode,
  type TestNode,
  isBuildable,
} from '../node.ts';
import { templateOf } from '../parse/templates.ts';
import { isStrict } from '../setup.ts';
import { callOf } from '../written-calls.ts';
import { HiveSelect, hiveSetup, refuseRuntimeInView, withDistinctSubstitutes } from './hive.ts';
import { RenderPhase, type Rendering, type RenderRequest } from './phase.ts';
import { embeddable, isBlank, withCtes, type Cte, withEdits } from './sql.ts';
import { needsQuotes, readsColumn } from './tested-columns.ts';

const templates = new WeakMap<Node, Template>();

/** One render of a node, a hook or a macro. */
export class Render {
  readonly context: Context;
  private readonly phase: RenderPhase;
  private readonly syntax: SqlDialect;
  private readonly statements: string[] = [];

  constructor(
    private readonly rendering: Rendering,
    private readonly request: RenderRequest & { readonly options: RenderOptions; readonly isHive?: boolean },
    /** The ephemeral models in HiveQL that have been translated for the same select, each of which is needed twice. */
    private readonly inlined = new Map<NodeId, { readonly render: Render; readonly body: RenderedSql }>(),
  ) {
    const database: Database = {
      session: () => request.options.session(),
      complete: async (written) => {
        const { sql } = await this.complete({ sql: written, locate: () => ({ file: '<query>' }) });
        this.statements.push(sql);
        return sql;
      },
    };
    const { setup } = rendering;
    const options = request.isHive ? withDistinctSubstitutes(request.options) : request.options;
    this.syntax = request.isHive ? 'hive' : setup.engine.dialect.syntax;
    this.phase = new RenderPhase(rendering, { ...request, options }, database);
    this.context = new Context(request.isHive ? hiveSetup(setup) : setup, this.phase);
  }

  static of(rendering: Rendering, node: Node, options: RenderOptions, inlined?: Render['inlined']): Render {
    const request = { node, packageName: node.packageName, options, keepsToParents: true, isHive: isHive(node) };
    return new Render(rendering, request, inlined);
  }

  async node(node: Node): Promise<RenderedSql> {
    const { setup } = this.rendering;
    const rendered = await this.select(node);
    if (
      isBlank(rendered.sql, this.syntax) &&
      isStrict(setup, node.packageName) &&
      node.kind !== 'analysis' &&
      !materializationOf(setup, node)
    ) {
      throw new WhError({
        code: 'empty-select',
        message: `${labelOf(node)} has no select.`,
        hint: 'Write one, or set enabled=false.',
        location: locate(node.file, node.offset),
      });
    }
    const whole = await this.complete(rendered);
    const hasHive = this.request.isHive || this.inlined.size > 0;
    if (hasHive && !this.request.options.asWritten) await refuseRuntimeInView(node, whole);
    return { ...whole, statements: this.statements };
  }

  async template(template: Template): Promise<RenderedSql> {
    return this.complete(await this.text(template));
  }

  private async select(node: Node): Promise<RenderedSql> {
    if (node.unsupported !== undefined) {
      const message = `wh can't build ${labelOf(node)}. ${node.unsupported}`;
      throw new WhError({ code: 'unsupported', message, location: locate(node.file, node.offset) });
    }
    if (isPython(node)) {
      throw new WhError({
        code: 'no-select',
        message: `${labelOf(node)} is a Python model, which has no select.`,
        hint: `Build it with wh run. Then read its table, as in: wh show --inline "from {{ ${callOf(node as RelationNode)} }}"`,
        location: locate(node.file, node.offset),
      });
    }
    if (node.kind === 'test' && node.generic) return this.genericTest(node, node.generic);
    const template = templates.get(node) ?? templateOf(node, () => node.offset);
    templates.set(node, template);
    const written = await this.text(template);
    const rendered = this.request.options.rewrite?.(written) ?? written;
    if (this.request.isHive && !isBlank(rendered.sql, 'hive')) return this.hiveSelect(node, rendered);
    return node.reads.byName ? this.withNamedTables(node, rendered) : rendered;
  }

  private async hiveSelect(node: Node, rendered: RenderedSql): Promise<RenderedSql> {
    const { options } = this.request;
    const select = new HiveSelect(this.rendering, this.phase, node, rendered);
    if (options.asWritten) return select.written;
    return select.translated(options, async (sql) => (await this.complete({ ...rendered, sql })).sql);
  }

  /** A table that is named by hand is read as `ref` would read it: as of the day, or from another environment. */
  private withNamedTables(node: Node, rendered: RenderedSql): RenderedSql {
    const { linked, setup } = this.rendering;
    const { dialect } = setup.engine;
    const { query } = parseQuery(rendered.sql, dialect.syntax);
    const edits = (query ? tablesOf(query) : []).flatMap(({ path, alias }) => {
      const table = linked.nodes.get(linked.tables().find(path.map(({ text }) => text))?.id ?? '');
      const [first, last] = [path[0], path.at(-1)];
      if (!table || !isBuildable(table) || !first || !last) return [];
      if (table !== node && !node.parents.includes(table.id)) return [];
      const name = dialect.relationName(table.relation);
      const isFromRef = this.phase.referred.has(table.id) && rendered.sql.slice(first.start, last.end) === name;
      const { substitute, relocate } = this.request.options;
      const place = dialect.relationName(relocate?.(table) ?? table.relation);
      const read = table === node ? (substitute?.(table) ?? place) : this.phase.relationOf(table).str();
      if (isFromRef || read === name) return [];
      return [{ start: first.start, end: last.end, text: alias ? read : `${read} as ${dialect.quoteName(last.text)}` }];
    });
    return withEdits(rendered, edits);
  }

  private async text(template: Template, globals: Globals = this.context.globals): Promise<RenderedSql> {
    const rendered = await this.noting(() => renderAsync(template, globals, this.context.templateOptions));
    return { sql: embeddable(rendered.text, this.syntax), locate: (offset) => locateSite(rendered.siteAt(offset)) };
  }

  private noting<T>(work: () => T): T {
    return noting(this.request.options.dependencies, work);
  }

  private async genericTest(node: TestNode, generic: Generic): Promise<RenderedSql> {
    const { context } = this;
    const { macros } = context.setup;
    const at = (): Location => locate(node.file, node.offset);
    const macro = testMacro(generic, macros, node.packageName);
    if (!macro) throw unknownTest(generic, macros, node.packageName, at());
    const args = this.noting(() => renderArguments(generic.arguments, context.globals, context.templateOptions, at));
    args.set('model', await this.testedRows(node));
    const call = (given: Keywords): Promise<RenderedSql> =>
      this.text(
        ...testCall(
          this.noting(() => context.bind(macro)),
          given,
          at,
        ),
      );
    const quoted = await this.quotedColumns(node, args);
    if (quoted.length === 0) return call(args);
    const { dialect } = context.setup.engine;
    const rendered = await call(new Map([...args, ...quoted])).catch((error: unknown) => {
      if (error instanceof WhError) return undefined;
      throw error;
    });
    return rendered && quoted.some(([, name]) => readsColumn(rendered.sql, name, dialect)) ? rendered : call(args);
  }

  /** The arguments that name a column which needs quotes, with them. */
  private async quotedColumns(node: TestNode, args: Keywords): Promise<[string, string][]> {
    const { dialect } = this.rendering.setup.engine;
    const subject = this.rendering.linked.nodes.get(node.subject ?? '') as RelationNode;
    const quoted: [string, string][] = [];
    for (const [argument, owner] of [
      ['column_name', 'model'],
      ['field', 'to'],
    ] as const) {
      const [given, relation] = [args.get(argument), args.get(owner)];
      if ((typeof given !== 'string' && typeof given !== 'bigint') || relation === undefined) continue;
      const actual = async (): Promise<Column[] | undefined> =>
        this.request.options.describe?.(
          (await this.complete({ sql: `select * from ${str(relation)}`, locate: () => locate(node.file, node.offset) }))
            .sql,
        );
      const documented = owner === 'model' ? subject.columns : [];
      if (await needsQuotes(String(given), { documented, actual }, dialect))
        quoted.push([argument, dialect.quoteName(String(given))]);
    }
    return quoted;
  }

  /** The `model` argument of a generic test. */
  private async testedRows({ subject, config, packageName }: TestNode): Promise<Value> {
    const { context, request } = this;
    const whole = this.phase.relationOf(this.rendering.linked.nodes.get(subject ?? '') as RelationNode);
    const batch = request.options.subject;
    const relation = batch === undefined ? whole : whole.with({ substitute: () => batch });
    if (context.setup.macros.isOverridden('get_where_subquery', packageName)) {
      return this.noting(() => callAsync(context.globals('get_where_subquery') ?? null, [relation]));
    }
    const { where = '' } = config;
    const filter = hasJinja(where)
      ? (await this.text(embeddedTemplate(where, () => locateSetting(config, 'where')))).sql
      : where;
    return filter.trim() === '' ? relation : relation.with({ filter });
  }

  /** Adds the ephemeral models that the SQL names, each after those that it reads. */
  private async complete(main: RenderedSql): Promise<RenderedSql> {
    if (this.phase.ephemerals.size === 0) return main;
    const options = { ...this.request.options, isIncremental: false, subject: undefined, rewrite: undefined };
    const seen = new Set<NodeId>();
    const ctes: Cte[] = [];
    const add = async ({ phase }: Render, { sql }: RenderedSql): Promise<void> => {
      for (const [id, node] of phase.ephemerals) {
        const name = nodeRelation(this.rendering.setup, node).render();
        if (seen.has(id) || !sql.includes(name)) continue;
        seen.add(id);
        const render = this.inlined.get(id)?.render ?? Render.of(this.rendering, node, options, this.inlined);
        const body = this.inlined.get(id)?.body ?? (await render.select(node));
        if (render.request.isHive) this.inlined.set(id, { render, body });
        this.statements.push(...render.statements);
        await add(render, body);
        ctes.push({ name, body });
      }
    };
    await add(this, main);
    if ([main, ...ctes.map(({ body }) => body)].some(({ dialect }) => dialect)) return { ...main, apart: ctes };
    return withCtes(main, ctes, this.rendering.setup.engine.dialect.syntax);
  }
}
