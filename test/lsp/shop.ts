export const SHOP = {
  'project.yml': `name: shop
start_date: 2024-03-01
end_date: 2024-03-02
vars:
  least: 5
`,
  'feeds/customers.csv': 'id,name,email,city\n1,Ann Lee,ann@example.org,Oslo\n2,Bo Wu,bo@example.org,Lima\n',
  'feeds/2024-03-01.csv': 'id,customer_id,amount\n1,1,10.50\n2,2,4.00\n',
  'feeds/2024-03-02.csv': 'id,customer_id,amount\n3,1,7.25\n',
  'seeds/regions.csv': 'city,region\nOslo,north\nLima,south\n',
  'macros/money.sql': `{# An amount in cents. #}
{% macro cents(amount, scale=100) %}cast({{ amount }} * {{ scale }} as bigint){% endmacro %}
`,
  'models/sources.yml': `sources:
  - name: crm
    tables:
      - name: customers
        path: feeds/customers.csv
        columns:
          - {name: id, data_type: bigint}
          - {name: name, data_type: string}
          - {name: email, data_type: string, description: Where receipts go., meta: {pii: email}}
          - {name: city, data_type: string}
      - name: sales
        path: "feeds/{{ run_date }}.csv"
        columns:
          - {name: id, data_type: bigint}
          - {name: customer_id, data_type: bigint}
          - {name: amount, data_type: "decimal(12,2)"}
`,
  'models/customers.sql': `select id as customer_id, {{ mask_email('email') }} as contact, city
from {{ source('crm', 'customers') }}
`,
  'models/orders.sql': `{{ config(materialized='incremental', day_column='dt') }}
select id as order_id, customer_id, amount as total
from {{ source('crm', 'sales') }}
where dt = '{{ run_date }}' and amount >= {{ var('least') }}
`,
  'models/revenue.sql': `{{ config(materialized='incremental', day_column='dt') }}
with week as (
  select customer_id, sum(total) as spent
  from {{ ref('orders') }}
  where dt between date '{{ run_date }}' - 6 and '{{ run_date }}'
  group by customer_id
)
select c.city, w.spent, {{ cents('w.spent') }} as spent_cents
from week as w
join {{ ref('customers') }} as c on c.customer_id = w.customer_id
`,
  'models/all_orders.sql': "select * from {{ ref('orders') }}\n",
  'models/largest.sql': "select max(total) as top from {{ ref('all_orders') }}\n",
  'models/models.yml': `models:
  - name: orders
    description: One row for each sale.
    columns:
      - name: total
        description: What was paid, with tax.
        data_tests: [not_null]
      - name: customer_id
        data_tests:
          - relationships: {to: "ref('customers')", field: customer_id}
`,
};
