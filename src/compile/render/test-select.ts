/** The select of a generic test: its macro, called with the rows to test and with column names quoted where they need it. */
import { WhError } from '../../diagnostics/diagnostic.ts';
import { locate, type Location } from '../../diagnostics/location.ts';
import type { Column } from '../../engine/relation.ts';
import { locateSetting } from '../../project/resolve-config.ts';
import {
  callAsync,
  hasJinja,
  str,
  type Globals,
  type Keywords,
  type Template,
  type Value,
} from '../../template/index.ts';
import type { RenderedSql, RenderOptions } from '../compiler.ts';
import type { Context } from '../context/context.ts';
import { embeddedTemplate } from '../embedded.ts';
import { renderArguments, testCall, testMacro, unknownTest, type Generic } from '../generic-test.ts';
import type { RelationNode, TestNode } from '../node.ts';
import type { RenderPhase, Rendering } from './phase.ts';
import { needsQuotes, readsColumn } from './tested-columns.ts';

/** What a test needs of the render that it is part of. */
export interface TestRender {
  readonly rendering: Rendering;
  readonly context: Context;
  readonly phase: RenderPhase;
  readonly options: RenderOptions;
  text(template: Template, globals?: Globals): Promise<RenderedSql>;
  noting<T>(work: () => T): T;
  complete(main: RenderedSql): Promise<RenderedSql>;
}

export async function renderGenericTest(render: TestRender, node: TestNode, generic: Generic): Promise<RenderedSql> {
  const { context } = render;
  const { macros } = context.setup;
  const at = (): Location => locate(node.file, node.offset);
  const macro = testMacro(generic, macros, node.packageName);
  if (!macro) throw unknownTest(generic, macros, node.packageName, at());
  const args = render.noting(() => renderArguments(generic.arguments, context.globals, context.templateOptions, at));
  args.set('model', await testedRows(render, node));
  const call = (given: Keywords): Promise<RenderedSql> =>
    render.text(
      ...testCall(
        render.noting(() => context.bind(macro)),
        given,
        at,
      ),
    );
  const quoted = await quotedColumns(render, node, args);
  if (quoted.length === 0) return call(args);
  const { dialect } = context.setup.engine;
  const rendered = await call(new Map([...args, ...quoted])).catch((error: unknown) => {
    if (error instanceof WhError) return undefined;
    throw error;
  });
  return rendered && quoted.some(([, name]) => readsColumn(rendered.sql, name, dialect)) ? rendered : call(args);
}

/** The arguments that name a column which needs quotes, with them. */
async function quotedColumns(render: TestRender, node: TestNode, args: Keywords): Promise<[string, string][]> {
  const { dialect } = render.rendering.setup.engine;
  const subject = render.rendering.linked.nodes.get(node.subject ?? '') as RelationNode;
  const quoted: [string, string][] = [];
  for (const [argument, owner] of [
    ['column_name', 'model'],
    ['field', 'to'],
  ] as const) {
    const [given, relation] = [args.get(argument), args.get(owner)];
    if ((typeof given !== 'string' && typeof given !== 'bigint') || relation === undefined) continue;
    const actual = async (): Promise<Column[] | undefined> =>
      render.options.describe?.(
        (await render.complete({ sql: `select * from ${str(relation)}`, locate: () => locate(node.file, node.offset) }))
          .sql,
      );
    const documented = owner === 'model' ? subject.columns : [];
    if (await needsQuotes(String(given), { documented, actual }, dialect))
      quoted.push([argument, dialect.quoteName(String(given))]);
  }
  return quoted;
}

/** The `model` argument of a generic test. */
async function testedRows(render: TestRender, { subject, config, packageName }: TestNode): Promise<Value> {
  const { context } = render;
  const whole = render.phase.relationOf(render.rendering.linked.nodes.get(subject ?? '') as RelationNode);
  const batch = render.options.subject;
  const relation = batch === undefined ? whole : whole.with({ substitute: () => batch });
  if (context.setup.macros.isOverridden('get_where_subquery', packageName)) {
    return render.noting(() => callAsync(context.globals('get_where_subquery') ?? null, [relation]));
  }
  const { where = '' } = config;
  const filter = hasJinja(where)
    ? (await render.text(embeddedTemplate(where, () => locateSetting(config, 'where')))).sql
    : where;
  return filter.trim() === '' ? relation : relation.with({ filter });
}
