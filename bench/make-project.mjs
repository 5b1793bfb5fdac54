#!/usr/bin/env node
// Writes a dbt project of N models for benchmarks. The same N always gives the same bytes.
//
//   node make-project.mjs --models 1000 --out DIR      (DIR must be new or empty)
//
// Shape: 25% staging, 45% intermediate (three levels), 30% marts; 50% views, 40% tables,
// 10% incremental; 4 seeds; one generic test per model, all of which pass. The data is small
// (at most 500 rows a model), so a build measures the tool and not the database.
// Prints one JSON line with the counts and the name and path of a mart to select or edit.
import { fail } from 'node:assert';
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseArgs } from 'node:util';

/**
 * @typedef {{ prefix: 'stg' | 'int' | 'dim' | 'fct', materialized: 'view' | 'table' | 'incremental' }} Kind
 * @typedef {Kind & { name: string, layer: string, domain: string, parents: string[] }} Model
 * @typedef {{ all: Model[], byDomain: Map<string, Model[]> }} Level
 */

/** @type {(problem: string) => never} */
function usage(problem) {
  console.error(`${problem}\nusage: make-project.mjs --models N --out DIR`);
  process.exit(2);
}
let args;
try {
  args = parseArgs({ options: { models: { type: 'string' }, out: { type: 'string' } } }).values;
} catch (error) {
  usage(/** @type {Error} */ (error).message);
}
const total = Number(args.models);
if (!Number.isInteger(total) || total < 10) usage('--models must be a whole number, 10 or more');
const out = args.out || usage('--out is required');
if (existsSync(out) && readdirSync(out).length > 0) usage(`${out} is not empty`);

let state = 20240101; // mulberry32
function random() {
  state = (state + 0x6d2b79f5) | 0;
  let t = Math.imul(state ^ (state >>> 15), 1 | state);
  t = (t + Math.imul(t ^ (t >>> 7), 61 | t)) ^ t;
  return ((t ^ (t >>> 14)) >>> 0) / 2 ** 32;
}
/** @type {(low: number, high: number) => number} */
const int = (low, high) => low + Math.floor(random() * (high - low + 1));
/** @type {<T>(list: readonly T[], index: number) => T} */
const itemAt = (list, index) => list.at(index) ?? fail(`There is no item ${index}.`);
/** @type {<T>(list: readonly T[]) => T} */
const pick = (list) => itemAt(list, int(0, list.length - 1));
/** @type {<T>(n: number, make: (i: number) => T) => T[]} */
const times = (n, make) => Array.from({ length: n }, (_, i) => make(i));
/** @type {(path: string, text: string) => void} */
function write(path, text) {
  const file = join(out, path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
}

// ---- project files ----

const STATUSES = ['placed', 'shipped', 'completed', 'returned'];
write(
  'dbt_project.yml',
  `name: bench
version: "1.0.0"
config-version: 2
profile: bench

flags:
  send_anonymous_usage_stats: false

vars:
  start_date: "2024-01-01"
  lookback_days: 3
  large_amount: 250
  statuses: [${STATUSES.join(', ')}]

models:
  bench:
    staging:
      +materialized: view
      +tags: [staging]
    intermediate:
      +materialized: view
    marts:
      +materialized: table
      +schema: marts
      +tags: [marts]
`,
);
write(
  'profiles.yml',
  `bench:
  target: dev
  outputs:
    dev:
      type: duckdb
      path: bench.duckdb
      threads: 4
      settings:
        autoinstall_known_extensions: false
`,
);
write(
  'macros/money.sql',
  `{% macro cents_to_units(column, scale=2) -%}
    cast({{ column }} / 100.0 as decimal(18, {{ scale }}))
{%- endmacro %}

{% macro average_of(aliases, column) -%}
    cast((
    {%- for alias in aliases %}
        coalesce({{ alias }}.{{ column }}, 0){% if not loop.last %} +{% endif %}
    {%- endfor %}
    ) / {{ aliases | length }} as decimal(18, 2))
{%- endmacro %}
`,
);
write(
  'macros/keys.sql',
  `{% macro surrogate_key(columns) -%}
    {%- set parts = [] -%}
    {%- for column in columns -%}
        {%- do parts.append("coalesce(cast(" ~ column ~ " as varchar), '_null_')") -%}
    {%- endfor -%}
    md5({{ parts | join(" || '-' || ") }})
{%- endmacro %}
`,
);
write(
  'macros/pivot.sql',
  `{% macro pivot_sum(column, values, measure, prefix='') -%}
    {%- for value in values %}
    sum(case when {{ column }} = '{{ value }}' then {{ measure }} else 0 end) as {{ prefix }}{{ value | lower }}
    {{- ',' if not loop.last }}
    {%- endfor %}
{%- endmacro %}
`,
);

const CUSTOMERS = 100;
const FACTS = ['raw_orders', 'raw_payments', 'raw_shipments'];
/** @type {(header: string, rows: unknown[][]) => string} */
const csv = (header, rows) => `${[header, ...rows.map((row) => row.join(','))].join('\n')}\n`;
write(
  'seeds/raw_customers.csv',
  csv(
    'id,name,country',
    times(CUSTOMERS, (i) => [i + 1, `Customer ${i + 1}`, pick(['US', 'DE', 'CN', 'BR', 'IN'])]),
  ),
);
for (const seed of FACTS) {
  write(
    `seeds/${seed}.csv`,
    csv(
      'id,customer_id,event_date,amount_cents,status',
      times(500, (i) => [
        i + 1,
        int(1, CUSTOMERS),
        new Date(Date.UTC(2024, 0, int(1, 90))).toISOString().slice(0, 10),
        int(100, 50000),
        pick([...STATUSES, 'Completed']),
      ]),
    ),
  );
}

// ---- the graph ----
// Every model but the dim_ marts has the columns id, customer_id, event_date, amount and status.

const AREAS = ['sales', 'finance', 'product', 'support', 'growth', 'supply', 'risk', 'people'];
const domains = times(
  Math.ceil(total / 50),
  (i) => itemAt(AREAS, i % AREAS.length) + (i < AREAS.length ? '' : Math.floor(i / AREAS.length)),
);
/** @type {Model[]} */
const models = [];
/** @type {Level[]} */
const levels = [];

/** @type {(layer: string, count: number, describe: (i: number) => Kind & { fanIn: number }) => void} */
function addLevel(layer, count, describe) {
  /** @type {Level} */
  const level = { all: [], byDomain: new Map(domains.map((domain) => [domain, []])) };
  for (let i = 0; i < count; i++) {
    const domain = itemAt(domains, Math.floor((i * domains.length) / count));
    const { prefix, materialized, fanIn } = describe(i);
    const name = `${prefix}_${domain}_${String(models.length + 1).padStart(5, '0')}`;
    const model = { name, layer, domain, prefix, materialized, parents: chooseParents(domain, fanIn) };
    models.push(model);
    level.all.push(model);
    level.byDomain.get(domain)?.push(model);
  }
  levels.push(level);
}

// The first parent is on the level just below; the rest on any lower one, mostly in the same domain.
/** @type {(domain: string, fanIn: number) => string[]} */
function chooseParents(domain, fanIn) {
  const parents = new Set();
  for (let i = 0; i < fanIn; i++) {
    const level = i === 0 ? itemAt(levels, -1) : pick(levels);
    const near = level.byDomain.get(domain) ?? [];
    parents.add(pick(near.length > 0 && random() < 0.85 ? near : level.all).name);
  }
  return [...parents];
}

const stagingCount = Math.round(total * 0.25);
const intermediateCount = Math.round(total * 0.15);
addLevel('staging', stagingCount, () => ({ prefix: 'stg', materialized: 'view', fanIn: 0 }));
let intermediates = 0;
for (let depth = 0; depth < 3; depth++) {
  addLevel('intermediate', intermediateCount, () => ({
    prefix: 'int',
    materialized: (intermediates++ % 9) % 2 === 0 ? 'view' : 'table',
    fanIn: int(2, 3),
  }));
}
addLevel('marts', total - models.length, (i) => ({
  prefix: i % 3 === 1 ? 'dim' : 'fct',
  materialized: i % 3 === 2 ? 'incremental' : 'table',
  fanIn: int(2, 5),
}));

// ---- model SQL ----

/** @type {(model: Model) => string} */
const imports = ({ parents }) =>
  parents.map((parent, i) => `p${i} as (\n\n    select * from {{ ref('${parent}') }}\n\n)`).join(',\n\n');

/** @type {(model: Model) => string} */
const joined = ({ parents }) => `joined as (

    select
        p0.id,
        p0.customer_id,
        p0.event_date,
        {{ average_of([${parents.map((_, i) => `'p${i}'`).join(', ')}], 'amount') }} as amount,
        p0.status
    from p0${parents
      .slice(1)
      .map((_, i) => `\n    left join p${i + 1} on p${i + 1}.id = p0.id`)
      .join('')}

)`;

function stagingSql() {
  // Half use only ref(), which a static parser can read; half need the template rendered.
  const plain = random() < 0.5;
  return `with source as (

    select * from {{ ref('${pick(FACTS)}') }}

),

renamed as (

    select
        id,
        customer_id,
        cast(event_date as date) as event_date,
        ${plain ? 'cast(amount_cents / 100.0 as decimal(18, 2))' : "{{ cents_to_units('amount_cents') }}"} as amount,
        lower(trim(status)) as status
    from source
    where id % ${int(11, 97)} <> 0${plain ? '' : `\n      and event_date >= date '{{ var("start_date") }}'`}

)

select * from renamed
`;
}

/** @type {(model: Model) => string} */
const intermediateSql = (model) => `{{ config(materialized='${model.materialized}', tags=['${model.domain}']) }}

with ${imports(model)},

${joined(model)}

select
    *,
    amount >= {{ var('large_amount') }} as is_large,
    row_number() over (partition by customer_id order by event_date, id) as customer_seq
from joined
`;

/** @type {(model: Model) => string} */
const dimensionSql = (model) => `{{ config(tags=['${model.domain}']) }}

with ${imports(model)},

${joined(model)}

select
    c.id,
    c.name,
    c.country,
    min(j.event_date) as first_event_date,
    count(j.id) as events,
    {{- pivot_sum('j.status', var('statuses'), 'j.amount', prefix='amount_') }}
from {{ ref('raw_customers') }} as c
left join joined as j on j.customer_id = c.id
group by 1, 2, 3
`;

/** @type {(model: Model) => string} */
function factSql(model) {
  const incremental = model.materialized === 'incremental';
  const options = incremental
    ? `\n    unique_key='id',\n    incremental_strategy='${pick(['delete+insert', 'merge'])}',`
    : '';
  const filter = `{% if is_incremental() %}
where event_date >= (select max(event_date) - {{ var('lookback_days') }} from {{ this }})
{% endif %}
`;
  return `{{ config(
    materialized='${model.materialized}',${options}
    tags=['${model.domain}', 'daily']
) }}

with ${imports(model)},

${joined(model)}

select
    {{ surrogate_key(['id', 'customer_id']) }} as row_key,
    *,
    {%- for status in var('statuses') %}
    status = '{{ status }}' as is_{{ status }}{{ ',' if not loop.last }}
    {%- endfor %}
from joined
${incremental ? filter : ''}`;
}

// ---- schema.yml, one for each folder ----

/** @type {(model: Model) => string} */
function properties(model) {
  /** @type {(name: string, description: string, test?: string | false) => string} */
  const column = (name, description, test) =>
    `      - name: ${name}\n        description: ${description}\n${test ? `        data_tests:\n          - ${test}\n` : ''}`;
  /** @type {(test: string, ...lines: string[]) => string} */
  const withArguments = (test, ...lines) =>
    `${test}:\n              arguments:${lines.map((line) => `\n                ${line}`).join('')}`;
  const dimension = model.prefix === 'dim';
  const test = pick([
    'unique',
    'unique',
    'not_null',
    'not_null',
    ...(dimension ? [] : ['accepted_values', 'relationships']),
  ]);
  const rest = dimension
    ? column('country', 'Two-letter country code.') + column('events', 'Number of events of the customer.')
    : column(
        'customer_id',
        'The customer the event belongs to.',
        test === 'relationships' && withArguments(test, "to: ref('raw_customers')", 'field: id'),
      ) +
      column('amount', 'Amount in whole currency units.') +
      column(
        'status',
        'Latest known status.',
        test === 'accepted_values' && withArguments(test, `values: [${STATUSES.join(', ')}]`),
      );
  return `  - name: ${model.name}
    description: One row for each ${dimension ? 'customer' : 'event'}, in the ${model.layer} layer of ${model.domain}.
    columns:
${column('id', 'Primary key.', ['unique', 'not_null'].includes(test) && test)}${rest}`;
}

const SQL = { stg: stagingSql, int: intermediateSql, dim: dimensionSql, fct: factSql };
/** @type {(model: Model) => string} */
const folderOf = (model) => `models/${model.layer}/${model.domain}`;
const schemas = new Map();
const counts = { view: 0, table: 0, incremental: 0 };
for (const model of models) {
  const folder = folderOf(model);
  write(`${folder}/${model.name}.sql`, SQL[model.prefix](model));
  schemas.set(folder, `${schemas.get(folder) ?? 'version: 2\n\nmodels:'}\n${properties(model)}`);
  counts[model.materialized]++;
}
for (const [folder, text] of schemas) write(`${folder}/schema.yml`, text);

const mart = itemAt(itemAt(levels, -1).all, 0);
console.log(
  JSON.stringify({
    models: total,
    ...counts,
    tests: total,
    seeds: FACTS.length + 1,
    one_model: mart.name,
    one_model_path: `${folderOf(mart)}/${mart.name}.sql`,
  }),
);
