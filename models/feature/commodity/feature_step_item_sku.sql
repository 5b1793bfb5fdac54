with skus as (
  select cast(id as bigint) as commodity_id, sku_name, sku_desc, price, weight, spu_name, tm_name
  from {{ ref('dim_sku_full') }}
  where dt = '{{ run_date }}'
)

{{ feature_step(
  'commodity', 'skus', 'commodity_id',
  columns=['sku_name', 'sku_desc', 'price', 'weight', 'spu_name', 'tm_name'],
  master=ref('feature_commodity_main')
) }}
