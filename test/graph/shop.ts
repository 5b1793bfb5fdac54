import type { Files } from '../support/project.ts';

/** A dbt project with one of everything that can be selected. */
export const SHOP: Files = {
  'dbt_project.yml': `
name: shop
profile: shop
models:
  shop:
    staging: {+tags: staged}
    marts:
      +materialized: table
      +schema: "{{ 'marts' if target.name == 'prod' else 'scratch' }}"
      +post-hook: select 1
`,
  'profiles.yml': `
shop:
  target: dev
  outputs:
    dev: {type: duckdb, path: dev.duckdb, settings: {autoinstall_known_extensions: false}}
    prod: {type: duckdb, path: prod.duckdb, settings: {autoinstall_known_extensions: false}}
`,
  'seeds/countries.csv': 'code\nDE\n',
  'macros/money.sql': `
{% macro units(column) %}{{ scaled(column, 100) }}{% endmacro %}
{% macro scaled(column, by) %}{{ column }} / {{ by }}{% endmacro %}
`,
  'models/staging/stg_orders.sql':
    "select id, customer_id, {{ units('cents') }} as amount from {{ source('raw', 'orders') }}",
  'models/staging/crm/stg_customers.sql': "select * from {{ source('raw', 'customers') }}, {{ ref('countries') }}",
  'models/marts/orders.sql':
    "{{ config(tags=['nightly'], meta={'owner': 'ana'}) }} select * from {{ ref('stg_orders') }}",
  'models/marts/customers.sql': "select * from {{ ref('stg_customers') }}",
  'models/marts/revenue.sql': "select * from {{ ref('orders') }}, {{ ref('customers') }}",
  'models/marts/plans_v1.sql': 'select 1 as id',
  'models/marts/plans_v2.sql': 'select 2 as id',
  'models/marts/plans_v3.sql': 'select 3 as id',
  'analyses/ideas.sql': "select * from {{ ref('revenue') }}",
  'tests/totals_agree.sql': "select * from {{ ref('orders') }}, {{ ref('stg_orders') }} where false",
  'snapshots/history.sql': `{% snapshot customer_history %}
{{ config(unique_key='id', strategy='check', check_cols='all') }}
select * from {{ ref('customers') }}
{% endsnapshot %}`,
  'models/sources.yml': `
sources:
  - name: raw
    tables:
      - name: orders
        config: {loaded_at_field: at, freshness: {warn_after: {count: 1, period: day}}}
      - {name: customers, config: {tags: [crm]}}
`,
  'models/marts/marts.yml': `
groups:
  - {name: finance, owner: {name: Finance}}
models:
  - name: orders
    description: One row for each order.
    config: {persist_docs: {relation: true}}
    columns:
      - name: id
        data_tests: [unique]
      - name: customer_id
        data_tests:
          - relationships:
              name: orders_have_customers
              arguments: {to: ref('customers'), field: id}
              config: {severity: warn}
  - name: revenue
    config: {group: finance, access: public}
  - name: plans
    latest_version: 2
    config: {contract: {enforced: true}}
    columns: [{name: id, data_type: integer}]
    versions: [{v: 1}, {v: 2}, {v: 3}]
unit_tests:
  - name: keeps_rows
    model: customers
    given: [{input: ref('stg_customers'), rows: [{id: 1}]}]
    expect: {rows: [{id: 1}]}
exposures:
  - {name: board, type: dashboard, owner: {name: Finance}, depends_on: [ref('revenue')]}
`,
  'selectors.yml': `
selectors:
  - name: nightly
    definition: {method: tag, value: nightly, parents: true, parents_depth: 1, indirect_selection: empty}
  - name: marts_but_revenue
    definition:
      intersection:
        - marts
        - resource_type: model
        - exclude: [revenue, plans]
  - name: both
    definition:
      union:
        - {method: selector, value: nightly}
        - {method: source, value: raw.customers, children: true, children_depth: 1}
`,
};
