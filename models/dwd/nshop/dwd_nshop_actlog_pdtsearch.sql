with searches as (
  select *, translate({{ get_json_object('extinfo', '$.target_ids') }}, '[]"', '') as target_ids
  from {{ source('nshop', 'useractlog') }}
  where dt = '{{ run_date }}'
    and action = '05'
    and event_type in ('01', '04')
)

select
  customer_id as user_id,
  device_num, device_type, os, os_version, manufacturer, carrier, network_type, area_code,
  {{ get_json_object('extinfo', '$.target_order') }} as target_order,
  {{ get_json_object('extinfo', '$.target_keys') }} as target_keys,
  {{ explode(split_text('target_ids', ',')) }} as target_id,
  ct
from searches
