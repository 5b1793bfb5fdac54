select
  {{ grouping_id(['supplier_code', 'category_code', 'pay_channel']) }} as group_id,
  supplier_code,
  category_code,
  pay_channel,
  count(distinct order_id) as order_count,
  count(distinct customer_id) as buyer_count,
  cast(sum(product_cnt) as bigint) as item_count,
  cast(sum(line_amount) as decimal(18, 1)) as sale_amount
from {{ ref('dwb_nshop_order_lines') }}
where dt = '{{ run_date }}'
group by grouping sets ((supplier_code), (category_code, pay_channel), (pay_channel), ())
