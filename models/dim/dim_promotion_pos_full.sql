select id, pos_location, pos_type, promotion_type, create_time, operate_time
from {{ source('gmall', 'promotion_pos') }}
where dt = '{{ run_date }}'
