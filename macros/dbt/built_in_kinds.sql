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

{# Its result is left under the name `main`, where wh and wrappers of it look. #}
{% macro materialization_test_default() -%}
  {%- call statement('main', fetch_result=true) -%}
    {{ context['get_test_sql'](_failing_rows(sql), config.get('fail_calc'), config.get('warn_if'), config.get('error_if'), none) }}
  {%- endcall -%}
  {{ return({'relations': []}) }}
{%- endmacro %}

{% macro get_test_sql(main_sql, fail_calc, warn_if, error_if, limit) -%}
  {{ return(adapter.dispatch('get_test_sql', 'dbt')(main_sql, fail_calc, warn_if, error_if, limit)) }}
{%- endmacro %}

{% macro default__get_test_sql(main_sql, fail_calc, warn_if, error_if, limit) -%}
  select {{ fail_calc }} as failures, {{ fail_calc }} {{ warn_if }} as should_warn, {{ fail_calc }} {{ error_if }} as should_error
  from (
    {{ main_sql if limit is none else get_limit_subquery_sql(main_sql, limit) }}
  ) as failing
{%- endmacro %}
