select
  customer_id as user_id,
  device_num, device_type, os, os_version, manufacturer, carrier, network_type, area_code,
  {{ get_json_object('extinfo', '$.target_id') }} as target_id,
  ct
from {{ source('nshop', 'useractlog') }}
where dt = '{{ run_date }}'
  and action = '05'
  and event_type = '02'
  and {{ get_json_object('extinfo', '$.target_action') }} = '01'
  and {{ get_json_object('extinfo', '$.target_type') }} = '3'
