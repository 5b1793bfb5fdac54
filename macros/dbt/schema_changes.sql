{# on_schema_change and contracts, for materializations that build a table themselves. #}

{% macro incremental_validate_on_schema_change(on_schema_change, default='ignore') -%}
  {{ return(on_schema_change if on_schema_change in ['ignore', 'fail', 'append_new_columns', 'sync_all_columns'] else default) }}
{%- endmacro %}

{% macro check_for_schema_changes(source_relation, target_relation) -%}
  {%- set incoming = adapter.get_columns_in_relation(source_relation) -%}
  {%- set stored = adapter.get_columns_in_relation(target_relation) -%}
  {%- set changes = {
    'source_not_in_target': diff_columns(incoming, stored),
    'target_not_in_source': diff_columns(stored, incoming),
    'new_target_types': diff_column_data_types(incoming, stored),
  } -%}
  {{ return(dict(changes, schema_changed=changes.values() | select | list != [], source_columns=incoming, target_columns=stored)) }}
{%- endmacro %}

{% macro sync_column_schemas(on_schema_change, target_relation, schema_changes_dict) -%}
  {%- set follows = on_schema_change == 'sync_all_columns' -%}
  {%- do alter_relation_add_remove_columns(
    target_relation, schema_changes_dict.source_not_in_target, schema_changes_dict.target_not_in_source if follows else none
  ) -%}
  {%- for change in schema_changes_dict.new_target_types if follows -%}
    {%- do alter_column_type(target_relation, change.column_name, change.new_type) -%}
  {%- endfor -%}
{%- endmacro %}

{# Gives the columns to write, or nothing where the table's own are. #}
{% macro process_schema_changes(on_schema_change, source_relation, target_relation) -%}
  {%- if on_schema_change == 'ignore' %}{{ return({}) }}{% endif -%}
  {%- set changes = check_for_schema_changes(source_relation, target_relation) -%}
  {%- if changes.schema_changed and on_schema_change == 'fail' -%}
    {%- do exceptions.raise_compiler_error('The columns of ' ~ target_relation ~ ' have changed, and on_schema_change is "fail".') -%}
  {%- endif -%}
  {%- do sync_column_schemas(on_schema_change, target_relation, changes) if changes.schema_changed -%}
  {{ return(changes.source_columns) }}
{%- endmacro %}

{% macro create_columns(relation, columns) -%}
  {%- do alter_relation_add_remove_columns(relation, columns) -%}
{%- endmacro %}

{% macro get_empty_schema_sql(columns) -%}
  select {% for column in columns.values() -%}
    cast(null as {{ column.data_type }}) as {{ adapter.quote(column.name) }}{{ ', ' if not loop.last }}
  {%- endfor -%}
{%- endmacro %}

{% macro assert_columns_equivalent(sql) -%}
  {%- set found = get_column_schema_from_query(sql, config.get('sql_header')) | sort(attribute='name') -%}
  {%- set promised = get_column_schema_from_query(get_empty_schema_sql(model.columns)) | sort(attribute='name') -%}
  {%- do exceptions.raise_contract_error(promised, found) if found != promised -%}
{%- endmacro %}

{% macro get_assert_columns_equivalent(sql) -%}
  {{ assert_columns_equivalent(sql) }}
{%- endmacro %}

{% macro get_table_columns_and_constraints() -%}
  ({{ (adapter.render_raw_columns_constraints(model.columns) + adapter.render_raw_model_constraints(model.constraints)) | join(', ') }})
{%- endmacro %}

{% macro get_column_names() -%}
  {%- for column in model.columns.values() -%}
    {{ adapter.quote(column.name) if column.quote else column.name }}{{ ', ' if not loop.last }}
  {%- endfor -%}
{%- endmacro %}

{% macro get_select_subquery(sql) -%}
  select {{ get_column_names() }} from (
    {{ sql }}
  ) as contracted
{%- endmacro %}
