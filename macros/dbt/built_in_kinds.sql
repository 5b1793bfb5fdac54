{# What a project's own materialization calls to add to one of wh's kinds. #}

{% macro materialization_view_default() %}{{ return(_build_with_hooks('view')) }}{% endmacro %}
{% macro materialization_table_default() %}{{ return(_build_with_hooks('table')) }}{% endmacro %}
{% macro materialization_table_duckdb() %}{{ return(_build_with_hooks('table')) }}{% endmacro %}
{% macro materialization_incremental_default() %}{{ return(_build_with_hooks('incremental')) }}{% endmacro %}
{% macro materialization_incremental_duckdb() %}{{ return(_build_with_hooks('incremental')) }}{% endmacro %}
{% macro materialization_snapshot_default() %}{{ return(_build_with_hooks('snapshot')) }}{% endmacro %}

{% macro _build_with_hooks(kind) -%}
  {%- do run_hooks(pre_hooks, inside_transaction=false) -%}
  {%- do run_hooks(pre_hooks) -%}
  {%- do _build_as(kind) -%}
  {%- do run_hooks(post_hooks) -%}
  {%- do run_hooks(post_hooks, inside_transaction=false) -%}
  {{ return({'relations': [this.incorporate(type='view' if kind == 'view' else 'table')]}) }}
{%- endmacro %}

{# Makes `this` with the project's own create_table_as or create_view_as. The select may read the table that it replaces. #}
{% macro _create_by_macro(kind, sql) -%}
  {%- set old = load_relation(this) -%}
  {%- set draft = make_intermediate_relation(this.incorporate(type=kind)) -%}
  {%- do run_query(get_create_view_as_sql(draft, sql) if kind == 'view' else get_create_table_as_sql(false, draft, sql)) -%}
  {%- do drop_relation_if_exists(old) -%}
  {%- do adapter.rename_relation(draft, this) -%}
{%- endmacro %}
