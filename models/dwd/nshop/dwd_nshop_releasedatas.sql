with releases as (
  select
    *,
    {{ url_parameter('release_params', 'ip') }} as release_ip,
    {{ url_parameter('release_params', 'productPage') }} as release_product_page
  from {{ source('nshop', 'releasedatas') }}
  where dt = '{{ run_date }}'
)

select
  customer.customer_id,
  device_num, device_type, os, os_version, manufacturer, area_code,
  release_sid, release_ip, release_session, release_sources,
  product.category_code as release_category,
  product.product_code as release_product,
  release_product_page,
  ct
from releases
join {{ source('nshop', 'customer') }} as customer on customer.customer_device_num = releases.device_num
join {{ source('nshop', 'page') }} as page on page.page_code = releases.release_product_page and page.page_type = '4'
join {{ source('nshop', 'product') }} as product on product.product_code = page.page_target
