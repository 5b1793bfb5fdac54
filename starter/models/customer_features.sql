{{ config(materialized='incremental', day_column='dt') }}

with wide as (
  select customers.customer_id, customers.city, orders.order_count, orders.order_amount
  from ({{ as_of(ref('customers')) }}) as customers
  left join {{ ref('daily_orders') }} as orders
    on orders.dt = '{{ run_date }}' and orders.customer_id = customers.customer_id
)

{{ long_table_unpivot('wide', 'customer_id', ['city', 'order_count', 'order_amount']) }}
