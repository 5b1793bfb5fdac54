with categories as (
  select
    cast(id as bigint) as commodity_id,
    concat_ws('>', category1_name, category2_name, category3_name) as category_info
  from {{ ref('dim_sku_full') }}
  where dt = '{{ run_date }}'
)

{{ feature_step(
  'commodity', 'categories', 'commodity_id',
  columns=['category_info'],
  master=ref('feature_commodity_main')
) }}
