{{ config(allow_pii=true) }}

select *
from {{ source('retail', 't_store') }}
where dt = '{{ run_date }}'
{% if not is_first_day() %}
  and (create_time like '{{ run_date }}%' or update_time like '{{ run_date }}%')
{% endif %}
