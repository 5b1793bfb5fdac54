import { dayInZone, type Day } from '../../calendar/day.ts';
import type { Location } from '../../diagnostics/location.ts';
import type { ConfigLayer } from '../../project/config.ts';
import { locateSite, str, toJs, type Site, type Value } from '../../template/index.ts';
import { Context } from '../context/context.ts';
import { nodeRelation, relationValue } from '../context/node-relation.ts';
import type { RelationValue } from '../context/relation.ts';
import type { Phase } from '../context/scope.ts';
import { hasRelation, type NodeDescription, type Reference } from '../node.ts';
import { perSetup, type Setup } from '../setup.ts';

/** The node being parsed, as it is after these calls of `config()`. */
export type DescribeNode = (calls: readonly ConfigLayer[]) => NodeDescription | undefined;

/** A render without a database. It notes the calls of `config`, `ref` and `source`. */
export class ParsePhase implements Phase {
  readonly database = undefined;
  readonly calls: ConfigLayer[] = [];
  readonly references: Reference[] = [];
  /** The names that `ref`, `source` and `this` have given. */
  readonly printed = new Set<string>();
  private described: NodeDescription | undefined;

  constructor(
    private readonly setup: Setup,
    readonly packageName: string,
    readonly options: Phase['options'],
    readonly toleratesMissingVars: boolean,
    private readonly describe: DescribeNode,
  ) {}

  node(): NodeDescription | undefined {
    return (this.described ??= this.describe(this.calls));
  }

  configure(settings: ReadonlyMap<Value, Value>, site: Site | undefined): void {
    const values: Record<string, unknown> = {};
    for (const [name, value] of settings) {
      const data = toJs(value);
      if (data !== undefined) values[str(name)] = data;
    }
    this.calls.push(callLayer(values, site));
    this.described = undefined;
  }

  /** Where the node is stored isn't known yet, so the relation is a guess. */
  refer(reference: Reference): Value {
    this.references.push(reference);
    const schema = reference.sourceName ?? this.setup.project.target.schema;
    return this.noted(relationValue(this.setup, { schema, name: reference.name }));
  }

  self(): Value | undefined {
    const node = this.node();
    return node && hasRelation(node) ? this.noted(nodeRelation(this.setup, node)) : undefined;
  }

  private noted(relation: RelationValue): RelationValue {
    this.printed.add(relation.render());
    return relation;
  }

  graph(): Value {
    return new Map();
  }
}

function callLayer(values: ConfigLayer['values'], site: Site | undefined): ConfigLayer {
  const locate: ConfigLayer['locate'] = ([name]) => (site ? locateArgument(site, String(name)) : { file: '<setting>' });
  return { values, isCall: true, locate };
}

/** The place of `name=` in the call at `site`, or else of the call. */
function locateArgument({ source, offset }: Site, name: string): Location {
  const keys = source.text.slice(offset).matchAll(/([\w-]+)['"]?\s*[=:]/g);
  return locateSite({ source, offset: offset + ([...keys].find(([, key]) => key === name)?.index ?? 0) });
}

/** `run_date` while parsing, when no day is being built. */
export const standInDay = perSetup(
  ({ project, invocation }): Day => project.endDate ?? dayInZone(invocation.startedAt, 'UTC'),
);

/** For text that belongs to no node, or says nothing of what its node depends on. */
export function plainContext(setup: Setup, packageName: string, globals?: Readonly<Record<string, Value>>): Context {
  const options = { day: standInDay(setup), isFirstDay: false, globals };
  return new Context(setup, new ParsePhase(setup, packageName, options, false, () => undefined));
}
