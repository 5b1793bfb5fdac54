with stays as (
  select uid as user_id, sum(staytime) as stay_time_total
  from {{ ref('dwd_goods_item') }}
  where dt = '{{ run_date }}'
  group by uid
)

{{ feature_step(
  'behavior', 'stays', 'user_id',
  columns=['stay_time_total'],
  master=ref('feature_user_main')
) }}
