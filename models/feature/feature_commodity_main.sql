select cast(id as bigint) as commodity_id
from {{ ref('dim_sku_full') }}
where dt = '{{ run_date }}'
  and is_sale
