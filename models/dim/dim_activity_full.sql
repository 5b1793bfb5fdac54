select
  rules.id as activity_rule_id,
  activity.id as activity_id,
  activity.activity_name,
  rules.activity_type as activity_type_code,
  dic.dic_name as activity_type_name,
  activity.activity_desc,
  activity.start_time,
  activity.end_time,
  activity.create_time,
  condition_amount,
  condition_num,
  benefit_amount,
  benefit_discount,
  case rules.activity_type
    when '3101' then '满' || condition_amount || '元减' || benefit_amount || '元'
    when '3102' then '满' || condition_num || '件打' || benefit_discount || ' 折'
    when '3103' then '打' || benefit_discount || '折'
  end as benefit_rule,
  benefit_level
from {{ source('gmall', 'activity_rule') }} as rules
left join {{ source('gmall', 'activity_info') }} as activity
  on activity.dt = rules.dt and activity.id = rules.activity_id
left join {{ source('gmall', 'base_dic') }} as dic
  on dic.dt = rules.dt and dic.parent_code = '31' and dic.dic_code = rules.activity_type
where rules.dt = '{{ run_date }}'
