with daily as (
  select sale_date, category_code, pay_channel, item_count, sale_amount
  from {{ ref('dm_nshop_sales_to_date') }}
  where dt = '{{ run_date }}'
    and group_id = 0 -- by day, category and channel
)

select
  {{ grouping_id(['category_code', 'pay_channel']) }} as group_id,
  category_code,
  pay_channel,
  count(distinct sale_date) as active_days,
  cast(sum(item_count) as bigint) as item_count,
  cast(sum(sale_amount) as decimal(18, 1)) as sale_amount
from daily
group by cube (category_code, pay_channel)
