import type { RenderedSql, RenderOptions } from '../../compile/compiler.ts';
import type { RelationNode } from '../../compile/node.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import type { Build } from '../../materialize/build.ts';
import { columnsToHide, renderOptionsOf, type StepContext } from '../context.ts';
import { traced } from '../../compile/trace.ts';

interface Particulars {
  readonly existing: Build['existing'];
  /** Comes after any that the materializer gives. */
  readonly substitute?: RenderOptions['substitute'];
  /** Takes each select that is rendered. */
  readonly rendered?: RenderedSql[];
  /** Takes the warnings. */
  readonly warnings?: Diagnostic[];
}

/** What a materializer is given. */
export function newBuild(
  context: StepContext,
  node: RelationNode,
  { existing, substitute, rendered, warnings }: Particulars,
): Build {
  const { plan, session, request } = context;
  const { project, compiler } = context.workspace;
  const renderOptions = renderOptionsOf(context);
  return {
    node,
    project,
    compiler,
    session,
    renderOptions,
    existing,
    daily: plan.before.facts.traits(node).cadence === 'daily',
    builtDays: existing ? plan.before.ledger.book(node).days : [],
    eventTime: request.eventTime ?? {},
    signal: request.signal,
    async render(options = {}) {
      const select = await compiler.render(node, {
        ...renderOptions,
        ...options,
        substitute: (other) => options.substitute?.(other) ?? substitute?.(other),
      });
      rendered?.push(select);
      return select.sql;
    },
    traced: (work) => traced(rendered ?? [], work),
    warn: (diagnostic) => warnings?.push({ ...diagnostic, severity: 'warning' }),
    personalColumns: (names) => columnsToHide(context, node, names),
  };
}
