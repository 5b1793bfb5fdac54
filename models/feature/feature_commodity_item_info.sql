{{ config(materialized='view') }}

select commodity_id, attr_key, attr_value, dt, label from {{ ref('feature_step_category_info') }}
union all
select commodity_id, attr_key, attr_value, dt, label from {{ ref('feature_step_item_sku') }}
