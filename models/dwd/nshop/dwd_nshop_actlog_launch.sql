{% set launch_hour = 'hour(' ~ epoch_ms_to_local('ct') ~ ')' %}

select
  customer_id as user_id,
  device_num, device_type, os, os_version, manufacturer, carrier, network_type, area_code,
  case
    when {{ launch_hour }} <= 6 then '1'
    when {{ launch_hour }} <= 12 then '2'
    when {{ launch_hour }} <= 18 then '3'
    when {{ launch_hour }} <= 23 then '4'
  end as launch_time_segment,
  ct
from {{ source('nshop', 'useractlog') }}
where dt = '{{ run_date }}'
  and action = '02'
