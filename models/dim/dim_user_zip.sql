{{ config(materialized='snapshot', strategy='changes', unique_key='id', order_by='ts', partition_by='dt') }}

{# Only a mobile number of mainland China and a plain address count as valid. Anything else becomes NULL. #}
{% set valid_phone = '(13[0-9]|14[01456879]|15[0-35-9]|16[2567]|17[0-8]|18[0-9]|19[0-35-9])[0-9]{8}' %}
{% set valid_email = '[a-zA-Z0-9_-]+@[a-zA-Z0-9_-]+([.][a-zA-Z0-9_-]+)+' %}

select
  data.id,
  {{ mask_name('data.name') }} as name,
  {{ mask_phone('data.phone_num', valid_phone) }} as phone_num,
  {{ mask_email('data.email', valid_email) }} as email,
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
