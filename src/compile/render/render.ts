import { noting } from '../../cache/index.ts';
import { WhError } from '../../diagnostics/diagnostic.ts';
import { locate } from '../../diagnostics/location.ts';
import type { SqlDialect } from '../../sql/index.ts';
import { locateSite, renderAsync, type Globals, type Template } from '../../template/index.ts';
import type { RenderedSql, RenderOptions } from '../compiler.ts';
import { Context } from '../context/context.ts';
import { nodeRelation } from '../context/node-relation.ts';
import type { Database } from '../context/scope.ts';
import { materializationOf } from '../materialization.ts';
import { isHive, isPython, labelOf, type Node, type NodeId, type RelationNode } from '../node.ts';
import { templateOf } from '../parse/templates.ts';
import { isStrict } from '../setup.ts';
import { callOf } from '../written-calls.ts';
import { HiveSelect, hiveSetup, refuseRuntimeInView, withDistinctSubstitutes } from './hive.ts';
import { withNamedTables } from './named-tables.ts';
import { RenderPhase, type Rendering, type RenderRequest } from './phase.ts';
import { embeddable, isBlank, withCtes, type Cte } from './sql.ts';
import { renderGenericTest, type TestRender } from './test-select.ts';

const templates = new WeakMap<Node, Template>();

/** One render of a node, a hook or a macro. */
export class Render implements TestRender {
  readonly context: Context;
  readonly options: RenderOptions;
  readonly phase: RenderPhase;
  private readonly syntax: SqlDialect;
  private readonly statements: string[] = [];

  constructor(
    readonly rendering: Rendering,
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
    this.options = request.options;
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
    if (hasHive && !this.options.asWritten) await refuseRuntimeInView(node, whole);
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
    if (node.kind === 'test' && node.generic) return renderGenericTest(this, node, node.generic);
    const template = templates.get(node) ?? templateOf(node, () => node.offset);
    templates.set(node, template);
    const written = await this.text(template);
    const rendered = this.options.rewrite?.(written) ?? written;
    if (this.request.isHive && !isBlank(rendered.sql, 'hive')) return this.hiveSelect(node, rendered);
    return node.reads.byName ? withNamedTables(node, rendered, this.rendering, this.phase, this.options) : rendered;
  }

  private async hiveSelect(node: Node, rendered: RenderedSql): Promise<RenderedSql> {
    const { options } = this;
    const select = new HiveSelect(this.rendering, this.phase, node, rendered);
    if (options.asWritten) return select.written;
    return select.translated(options, async (sql) => (await this.complete({ ...rendered, sql })).sql);
  }

  async text(template: Template, globals: Globals = this.context.globals): Promise<RenderedSql> {
    const rendered = await this.noting(() => renderAsync(template, globals, this.context.templateOptions));
    return { sql: embeddable(rendered.text, this.syntax), locate: (offset) => locateSite(rendered.siteAt(offset)) };
  }

  noting<T>(work: () => T): T {
    return noting(this.options.dependencies, work);
  }

  /** Adds the ephemeral models that the SQL names, each after those that it reads. */
  async complete(main: RenderedSql): Promise<RenderedSql> {
    if (this.phase.ephemerals.size === 0) return main;
    const options = { ...this.options, isIncremental: false, subject: undefined, rewrite: undefined };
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
