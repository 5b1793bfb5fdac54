{# One step of a long table: `columns` of `relation` as rows under `label`, for the entities in the day's `master` list. #}
{% macro feature_step(label, relation, entity, columns, master) -%}
{% set listed = "select * from " ~ master ~ " where dt = '" ~ run_date ~ "'" -%}
select *, '{{ label }}' as label, {{ dbt.current_timestamp() }} as update_time
from (
  {{ long_table_unpivot(relation, entity, columns, master=listed) }}
) as step
{%- endmacro %}
