select
  detail.order_id,
  detail.product_code,
  product.product_name,
  product.category_code,
  detail.supplier_code,
  detail.customer_id,
  customer.customer_gender,
  case when detail.pay_type = '20' then 'offline' else 'online' end as pay_channel,
  detail.product_cnt,
  cast(detail.product_price * detail.product_cnt as decimal(18, 1)) as line_amount
from {{ ref('dwd_nshop_orders_details') }} as detail
left join {{ source('nshop', 'product') }} as product on product.product_code = detail.product_code
left join {{ source('nshop', 'customer') }} as customer on customer.customer_id = detail.customer_id
where detail.dt = '{{ run_date }}'
  and detail.order_status <> 7 -- returned
