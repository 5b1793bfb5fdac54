with dic as (
  select * from {{ source('gmall', 'base_dic') }} where dt = '{{ run_date }}'
)

select
  coupon.id,
  coupon_name,
  coupon_type as coupon_type_code,
  coupon_types.dic_name as coupon_type_name,
  condition_amount,
  condition_num,
  activity_id,
  benefit_amount,
  benefit_discount,
  case coupon_type
    when '3201' then '满' || condition_amount || '元减' || benefit_amount || '元'
    when '3202' then '满' || condition_num || '件打' || benefit_discount || ' 折'
    when '3203' then '减' || benefit_amount || '元'
  end as benefit_rule,
  create_time,
  range_type as range_type_code,
  range_types.dic_name as range_type_name,
  limit_num,
  taken_count,
  start_time,
  end_time,
  operate_time,
  expire_time
from {{ source('gmall', 'coupon_info') }} as coupon
left join dic as coupon_types on coupon_types.parent_code = '32' and coupon_types.dic_code = coupon.coupon_type
left join dic as range_types on range_types.parent_code = '33' and range_types.dic_code = coupon.range_type
where coupon.dt = '{{ run_date }}'
