{# What custom materializations and hooks call. #}

{% macro should_full_refresh() -%}
  {%- set configured = config.get('full_refresh') -%}
  {{ return(flags.FULL_REFRESH if configured is none else configured) }}
{%- endmacro %}

{% macro should_store_failures() -%}
  {%- set configured = config.get('store_failures') -%}
  {{ return(flags.STORE_FAILURES if configured is none else configured) }}
{%- endmacro %}

{% macro set_sql_header(config) -%}
  {%- do config.set('sql_header', caller()) -%}
{%- endmacro %}

{% macro run_hooks(hooks, inside_transaction=true) -%}
  {%- for hook in hooks if hook.transaction == inside_transaction -%}
    {%- set statement = render(hook.sql) | trim -%}
    {%- do run_query(statement) if statement -%}
  {%- endfor -%}
{%- endmacro %}

{% macro make_hook_config(sql, inside_transaction) -%}
  {{ tojson({'sql': sql, 'transaction': inside_transaction}) }}
{%- endmacro %}

{% macro in_transaction(sql) -%}
  {{ make_hook_config(sql, true) }}
{%- endmacro %}

{% macro before_begin(sql) -%}
  {{ make_hook_config(sql, false) }}
{%- endmacro %}

{% macro after_commit(sql) -%}
  {{ make_hook_config(sql, false) }}
{%- endmacro %}

{% macro noop_statement(name=none, message=none, code=none, rows_affected=none, res=none) -%}
  {%- do caller() -%}
  {%- do store_raw_result(name, message, code, rows_affected, res) if name is not none -%}
{%- endmacro %}

{# wh writes a node's descriptions itself, whatever built it, so there is nothing left for this to do. #}
{% macro persist_docs(relation, model, for_relation=true, for_columns=true) -%}
{%- endmacro %}

{% macro should_revoke(existing_relation, full_refresh_mode=true) -%}
  {{ return(existing_relation is not none and not full_refresh_mode) }}
{%- endmacro %}

{% macro apply_grants(relation, grant_config, should_revoke=true) -%}
  {{ return(adapter.dispatch('apply_grants', 'dbt')(relation, grant_config, should_revoke)) }}
{%- endmacro %}

{% macro default__apply_grants(relation, grant_config, should_revoke=true) -%}
  {%- do exceptions.warn('Grants on ' ~ relation ~ ' were not applied: the database has none.') if grant_config -%}
{%- endmacro %}

{% macro create_indexes(relation) -%}
  {{ return(adapter.dispatch('create_indexes', 'dbt')(relation)) }}
{%- endmacro %}

{% macro default__create_indexes(relation) -%}
  {%- for index in config.get('indexes') or [] -%}
    {%- set name = adapter.quote(relation.identifier ~ '_' ~ local_md5(index.columns | join(',') ~ invocation_id)) -%}
    {%- set kind = 'unique index' if index.unique else 'index' -%}
    {%- do run_query('create ' ~ kind ~ ' ' ~ name ~ ' on ' ~ relation ~ ' (' ~ index.columns | join(', ') ~ ')') -%}
  {%- endfor -%}
{%- endmacro %}

{% macro get_where_subquery(relation) -%}
  {{ return(adapter.dispatch('get_where_subquery', 'dbt')(relation)) }}
{%- endmacro %}

{% macro default__get_where_subquery(relation) -%}
  {%- set condition = config.get('where') -%}
  {{ return('(select * from ' ~ relation ~ ' where ' ~ condition ~ '\n)' if condition else relation) }}
{%- endmacro %}
