{{ config(materialized='table') }}

select id, code, name, pid, alias
from {{ source('retail', 't_district') }}
where dt = '{{ run_date }}'
