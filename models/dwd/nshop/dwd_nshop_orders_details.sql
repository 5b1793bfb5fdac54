with payments as (
  select order_id, cast(count(*) as int) as pay_count
  from {{ source('nshop', 'pay_records') }}
  where {{ epoch_ms_to_date('pay_ctime') }} = '{{ run_date }}'
  group by order_id
)

select
  orders.order_id,
  orders.order_status,
  product.supplier_code,
  product.product_code,
  orders.customer_id,
  orders.consignee_zipcode,
  orders.pay_type,
  orders.pay_nettype,
  payments.pay_count,
  detail.product_price,
  detail.product_cnt,
  detail.weighing_cost,
  orders.district_money,
  cast(orders.shipping_money as decimal(8, 1)) as shipping_money,
  orders.payment_money,
  detail.is_activity,
  orders.order_ctime
from {{ source('nshop', 'order_detail') }} as detail
join {{ source('nshop', 'orders') }} as orders on orders.order_id = detail.order_id
join payments on payments.order_id = detail.order_id
join {{ source('nshop', 'product') }} as product on product.product_code = detail.product_id
where {{ epoch_ms_to_date('detail.order_detail_ctime') }} = '{{ run_date }}'
  and {{ epoch_ms_to_date('orders.order_ctime') }} = '{{ run_date }}'
