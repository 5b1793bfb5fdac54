{{ config(allow_pii=true) }}

select *
from {{ source('retail', 't_user_login') }}
where dt = '{{ run_date }}'
{% if not is_first_day() %}
  and login_time like '{{ run_date }}%'
{% endif %}
