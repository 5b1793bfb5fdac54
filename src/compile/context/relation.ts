import type { Dialect } from '../../engine/engine.ts';
import {
  fault,
  fromJs,
  hostFunction,
  HostObject,
  isDict,
  Methods,
  str,
  TemplateObject,
  truthy,
  typeName,
  type Dict,
  type Value,
} from '../../template/index.ts';
import type { Setup } from '../setup.ts';

export const PARTS = ['database', 'schema', 'identifier'] as const;
type Part = (typeof PARTS)[number];
type Path = Readonly<Record<Part, string | null>>;
/** A part that isn't mentioned is on. */
type Policy = Readonly<Partial<Record<Part, boolean | undefined>>>;

interface Fields {
  readonly path: Path;
  readonly type?: string | null | undefined;
  readonly include?: Policy | undefined;
  readonly quote?: Policy | undefined;
  /** The engine's own spelling of the whole name. */
  readonly fullName?: string | undefined;
  /** SQL that stands for the relation. Asked for only when it is printed. */
  readonly substitute?: (() => string | undefined) | undefined;
  /** A condition on its rows, which `render()` leaves out. */
  readonly filter?: string | undefined;
}

const KINDS = ['table', 'view', 'cte', 'materialized_view', 'external', 'function', 'pointer'];

/** dbt's names for the types of relations, which a relation has as well as its class. */
const TYPE_NAMES = new Map(
  Object.entries({
    Table: 'table',
    View: 'view',
    CTE: 'cte',
    MaterializedView: 'materialized_view',
    External: 'external',
    Function: 'function',
    PointerTable: 'pointer_table',
  }),
);

const CONSTANTS = new Map<string, Value>([
  ...TYPE_NAMES,
  ['quote_character', '"'],
  ['require_alias', false],
  ['dbt_created', false],
  ['limit', null],
  ['catalog', null],
  ['event_time_filter', null],
]);

/** What `ref`, `source` and `this` give. */
export class RelationValue extends TemplateObject {
  readonly typeName = 'Relation';

  constructor(
    readonly dialect: Dialect,
    readonly fields: Fields,
  ) {
    super();
  }

  with(changes: Partial<Fields>): RelationValue {
    return new RelationValue(this.dialect, { ...this.fields, ...changes });
  }

  /** With another path it is another relation, which nothing stands for. */
  at(changes: Partial<Path>): RelationValue {
    const { path, type, include, quote } = this.fields;
    if (PARTS.every((part) => changes[part] === undefined || changes[part] === path[part])) return this;
    return new RelationValue(this.dialect, { path: { ...path, ...changes }, type, include, quote });
  }

  render(): string {
    const { path, include, quote, fullName, substitute } = this.fields;
    const whole = include?.identifier === false ? undefined : substitute?.();
    if (whole !== undefined) return whole;
    if (fullName !== undefined && !include && !quote) return fullName;
    const names = PARTS.flatMap((part) => {
      const name = path[part];
      if (name === null || include?.[part] === false) return [];
      return quote?.[part] === false ? name : this.dialect.quoteName(name);
    });
    return names.join('.');
  }

  override str(): string {
    const { filter } = this.fields;
    return filter === undefined ? this.render() : whereRows(this.render(), filter);
  }

  override repr(): string {
    return `<Relation ${this.render()}>`;
  }

  override attribute(name: string): Value | undefined {
    const { path, type = null } = this.fields;
    if (name === 'database' || name === 'schema') return path[name];
    if (name === 'identifier' || name === 'name' || name === 'table') return path.identifier;
    if (name.startsWith('is_') && KINDS.includes(name.slice(3))) return type === name.slice(3);
    if (name === 'can_be_renamed' || name === 'can_be_replaced') return type === 'table' || type === 'view';
    if (name === 'external') return this.fields.substitute?.() ?? null;
    if (CONSTANTS.has(name)) return CONSTANTS.get(name);
    return methods.bind(this, name) ?? this.asDict().get(name);
  }

  override attributeNames(): Iterable<string> {
    return [...PARTS, 'name', 'type', ...KINDS.map((kind) => `is_${kind}`), ...methods.names()];
  }

  /** Packages tell a relation from text by `is mapping` and this `metadata`. */
  override asDict(): Dict {
    const { path, type = null, include, quote } = this.fields;
    const spelledOut = (policy: Policy | undefined): Value =>
      new Map(PARTS.map((part) => [part, policy?.[part] ?? true]));
    return new Map<Value, Value>([
      ['metadata', fromJs({ type: 'Relation' })],
      ['path', fromJs(path)],
      ['type', type],
      ['include_policy', spelledOut(include)],
      ['quote_policy', spelledOut(quote)],
    ]);
  }

  override toData(): Value {
    return this.str();
  }

  override equals(other: Value): boolean {
    return other instanceof RelationValue && other.hashKey() === this.hashKey();
  }

  override hashKey(): string {
    return JSON.stringify(PARTS.map((part) => this.fields.path[part]));
  }
}

/** The condition may end in a comment. */
function whereRows(relation: string, condition: string): string {
  return `(select * from ${relation} where ${condition}${condition.includes('--') ? '\n' : ''})`;
}

function pathOf(given: Value | undefined): Partial<Path> {
  const entries = isDict(given)
    ? PARTS.filter((part) => given.has(part)).map((part) => [part, textOrNull(given.get(part))])
    : [];
  return Object.fromEntries(entries) as Partial<Path>;
}

function policyOf(current: Policy | undefined, given: Value | undefined): Policy | undefined {
  if (!isDict(given)) return current;
  const stated = PARTS.filter((part) => (given.get(part) ?? null) !== null);
  return { ...current, ...Object.fromEntries(stated.map((part) => [part, truthy(given.get(part))])) };
}

function textOrNull(value: Value | undefined): string | null {
  return value === undefined || !truthy(value) ? null : str(value);
}

function byPart(...values: readonly (Value | undefined)[]): Dict {
  return new Map(PARTS.map((part, index) => [part, values[index] ?? null]));
}

const NO_PATH: Path = { database: null, schema: null, identifier: null };
const EACH_PART = ['database?', 'schema?', 'identifier?'] as const;

const methods: Methods<RelationValue> = new Methods<RelationValue>()
  .add(['render', 'render_limited'], [], (self) => self.render())
  .add('render_event_time_filtered', ['rendered?'], (self) => self.str())
  .add('to_dict', ['omit_none?'], (self) => new Map([...self.asDict()].filter(([key]) => key !== 'metadata')))
  .add('add_ephemeral_prefix', ['name: str'], (_, name) => cteName(name))
  .add('create', [...EACH_PART, 'type?'], (self, database, schema, identifier, type) => {
    const path = { ...NO_PATH, ...pathOf(byPart(database, schema, identifier)) };
    return new RelationValue(self.dialect, { path, type: textOrNull(type) });
  })
  .add('get', ['key: str', 'default?'], (self, key, fallback) => self.attribute(key) ?? fallback ?? null)
  .add('include', EACH_PART, (self, database, schema, identifier) =>
    self.with({ include: policyOf(self.fields.include, byPart(database, schema, identifier)) }),
  )
  .add('quote', EACH_PART, (self, database, schema, identifier) =>
    self.with({ quote: policyOf(self.fields.quote, byPart(database, schema, identifier)) }),
  )
  .add('quoted', ['identifier: str'], (self, name) => self.dialect.quoteName(name))
  .add('replace_path', ['**parts'], (self, parts) => self.at(pathOf(parts)))
  .add('without_identifier', [], (self) => self.at({ identifier: null }))
  .add(
    ['incorporate', 'replace'],
    ['path?', 'type?', 'include_policy?', 'quote_policy?'],
    (self, path, type, include, quote) =>
      self.at(pathOf(path)).with({
        type: type === undefined ? self.fields.type : textOrNull(type),
        include: policyOf(self.fields.include, include),
        quote: policyOf(self.fields.quote, quote),
      }),
  )
  .add('matches', ['database?: str', 'schema?: str', 'identifier?: str'], (self, ...wanted) =>
    PARTS.every((part, index) => {
      const name = wanted[index];
      return typeof name !== 'string' || name.toLowerCase() === self.fields.path[part]?.toLowerCase();
    }),
  )
  .add(['information_schema', 'information_schema_only'], ['view_name?: str'], (self, view) => {
    const path = { database: null, schema: 'information_schema', identifier: view ?? null };
    return new RelationValue(self.dialect, { path, quote: { schema: false, identifier: false } });
  });

export function cteName(name: string): string {
  return `__dbt__cte__${name}`;
}

export function createRelation({ project, engine }: Setup, given: Dict, type?: Value): RelationValue {
  const path = { ...NO_PATH, ...pathOf(given) };
  return new RelationValue(engine.dialect, {
    path,
    type: textOrNull(type),
    include: policyOf(undefined, given.get('include_policy')),
    quote: policyOf(project.quoting, given.get('quote_policy')),
  });
}

export function asRelation(value: Value): RelationValue {
  if (value instanceof RelationValue) return value;
  throw fault(
    `This needs a relation, not ${typeName(value)}.`,
    'Pass ref(...), source(...), this or api.Relation.create(...).',
  );
}

/** `api.Relation`. */
export function relationClass(setup: Setup): Value {
  return new HostObject('Relation class', {
    create: hostFunction(
      'create',
      [...EACH_PART, 'type?', '**policies'],
      (database, schema, identifier, type, policies) =>
        createRelation(setup, new Map([...byPart(database, schema, identifier), ...policies]), type),
    ),
    add_ephemeral_prefix: hostFunction('add_ephemeral_prefix', ['name: str'], cteName),
    ...Object.fromEntries(TYPE_NAMES),
  });
}
