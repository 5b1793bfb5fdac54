{# The two built-in strategies, for a project's own strategy that changes a part of one. #}

{% macro _snapshot_strategy(updated_at, row_changed) -%}
  {%- set key = config.get('unique_key') -%}
  {%- set hard_deletes = adapter.get_hard_deletes_behavior(config) -%}
  {{ return({
    'unique_key': key,
    'updated_at': updated_at,
    'row_changed': row_changed,
    'scd_id': snapshot_hash_arguments(([key] if key is string else key) + [updated_at]),
    'invalidate_hard_deletes': hard_deletes == 'invalidate',
    'hard_deletes': hard_deletes,
  }) }}
{%- endmacro %}

{% macro snapshot_timestamp_strategy(node, snapshotted_rel, current_rel, model_config, target_exists) -%}
  {%- set time = config.get('updated_at') -%}
  {%- set start = get_snapshot_table_column_names().dbt_valid_from -%}
  {{ return(_snapshot_strategy(time, '(' ~ snapshotted_rel ~ '.' ~ start ~ ' < ' ~ current_rel ~ '.' ~ time ~ ')')) }}
{%- endmacro %}

{% macro snapshot_check_strategy(node, snapshotted_rel, current_rel, model_config, target_exists) -%}
  {%- set checked = config.get('check_cols') -%}
  {%- set select = 'select ' ~ ('*' if checked == 'all' else checked | join(', ')) ~ ' from (\n' ~ node.compiled_code ~ '\n) as checked' -%}
  {%- set differences = [] -%}
  {%- for column in adapter.get_column_schema_from_query(select) -%}
    {%- do differences.append(snapshotted_rel ~ '.' ~ column.quoted ~ ' is distinct from ' ~ current_rel ~ '.' ~ column.quoted) -%}
  {%- endfor -%}
  {{ return(_snapshot_strategy(config.get('updated_at') or snapshot_get_time(), '(' ~ differences | join(' or ') ~ ')')) }}
{%- endmacro %}

{% macro get_snapshot_table_column_names() -%}
  {%- set names = {} -%}
  {%- for name in ['dbt_valid_to', 'dbt_valid_from', 'dbt_scd_id', 'dbt_updated_at', 'dbt_is_deleted'] -%}
    {%- do names.update({name: (config.get('snapshot_meta_column_names') or {}).get(name) or name}) -%}
  {%- endfor -%}
  {{ return(names) }}
{%- endmacro %}

{% macro snapshot_string_as_time(timestamp) -%}
  cast({{ adapter.quote_text(timestamp) }} as timestamp)
{%- endmacro %}
