with clicks as (
  select uid as user_id, count(*) as click_count, count(distinct goodsid) as click_goods_count
  from {{ ref('dwd_goods_click') }}
  where dt = '{{ run_date }}'
  group by uid
)

{{ feature_step(
  'behavior', 'clicks', 'user_id',
  columns=['click_count', 'click_goods_count'],
  master=ref('feature_user_main')
) }}
