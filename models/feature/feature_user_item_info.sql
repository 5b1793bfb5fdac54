{{ config(materialized='view') }}

select user_id, attr_key, attr_value, dt, label from {{ ref('feature_step_profile') }}
union all
select user_id, attr_key, attr_value, dt, label from {{ ref('feature_step_click') }}
union all
select user_id, attr_key, attr_value, dt, label from {{ ref('feature_step_stay') }}
