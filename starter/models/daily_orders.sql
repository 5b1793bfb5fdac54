{{ config(materialized='incremental', day_column='dt') }}

select customer_id, count(*) as order_count, sum(amount) as order_amount
from {{ source('shop', 'orders') }}
where dt = '{{ run_date }}'
group by customer_id
