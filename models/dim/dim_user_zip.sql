{{ config(materialized='snapshot', strategy='changes', unique_key='id', order_by='ts', partition_by='dt') }}

select
  data.id,
  {{ mask_name('data.name') }} as name,
  {{ mask_phone('data.phone_num') }} as phone_num,
  {{ mask_email('data.email') }} as email,
  data.user_level,
  data.birthday,
  data.gender,
  data.create_time,
  data.operate_time,
  ts
from {{ source('gmall', 'user_info') }}
where dt = '{{ run_date }}'
{% if is_first_day() %}
  and type = 'bootstrap-insert'
{% else %}
  and type in ('insert', 'update')
{% endif %}
