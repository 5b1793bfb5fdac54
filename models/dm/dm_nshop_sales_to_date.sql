with daily as (
  select cast(dt as string) as sale_date, category_code, pay_channel, item_count, sale_amount
  from {{ ref('dws_nshop_sales_daily') }}
  where dt <= '{{ run_date }}'
    and group_id = 4 -- by category and channel
)

select
  {{ grouping_id(['sale_date', 'category_code', 'pay_channel']) }} as group_id,
  sale_date,
  category_code,
  pay_channel,
  cast(sum(item_count) as bigint) as item_count,
  cast(sum(sale_amount) as decimal(18, 1)) as sale_amount
from daily
group by rollup (sale_date, category_code, pay_channel)
