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
