select id, refer_name, create_time, operate_time
from {{ source('gmall', 'promotion_refer') }}
where dt = '{{ run_date }}'
