with steps as (
  {%- for step in ['profile', 'click', 'stay', 'category_info', 'item_sku'] %}
  select attr_key, dt, label, update_time from {{ ref('feature_step_' ~ step) }} where dt = '{{ run_date }}'
  {{ 'union all' if not loop.last }}
  {%- endfor %}
),

updates as (
  select label, max(update_time) as update_time from steps group by label
)

select counts.attr_key, counts.coverage, counts.dt, counts.label, updates.update_time
from ({{ long_table_coverage('steps', by=['dt', 'label']) }}) as counts
join updates on updates.label = counts.label
