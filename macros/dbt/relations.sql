{# Finding, making and removing tables, views and schemas. #}

{% macro load_cached_relation(relation) -%}
  {{ return(adapter.get_relation(relation.database, relation.schema, relation.identifier)) }}
{%- endmacro %}

{% macro load_relation(relation) -%}
  {{ return(load_cached_relation(relation)) }}
{%- endmacro %}

{% macro get_or_create_relation(database, schema, identifier, type) -%}
  {{ return(adapter.dispatch('get_or_create_relation', 'dbt')(database, schema, identifier, type)) }}
{%- endmacro %}

{% macro default__get_or_create_relation(database, schema, identifier, type) -%}
  {%- set found = adapter.get_relation(database, schema, identifier) -%}
  {{ return((found is not none, found or api.Relation.create(database, schema, identifier, type))) }}
{%- endmacro %}

{% macro make_temp_relation(base_relation, suffix='__dbt_tmp') -%}
  {{ return(adapter.dispatch('make_temp_relation', 'dbt')(base_relation, suffix)) }}
{%- endmacro %}

{% macro default__make_temp_relation(base_relation, suffix='__dbt_tmp') -%}
  {#- A temporary table belongs to its connection, not to a schema. -#}
  {{ return(base_relation.replace_path(database=none, schema=none, identifier=base_relation.identifier ~ suffix)) }}
{%- endmacro %}

{% macro make_intermediate_relation(base_relation, suffix='__dbt_tmp') -%}
  {{ return(adapter.dispatch('make_intermediate_relation', 'dbt')(base_relation, suffix)) }}
{%- endmacro %}

{% macro default__make_intermediate_relation(base_relation, suffix='__dbt_tmp') -%}
  {{ return(base_relation.replace_path(identifier=base_relation.identifier ~ suffix)) }}
{%- endmacro %}

{% macro make_backup_relation(base_relation, backup_relation_type, suffix='__dbt_backup') -%}
  {{ return(adapter.dispatch('make_backup_relation', 'dbt')(base_relation, backup_relation_type, suffix)) }}
{%- endmacro %}

{% macro default__make_backup_relation(base_relation, backup_relation_type, suffix='__dbt_backup') -%}
  {{ return(base_relation.incorporate(path={'identifier': base_relation.identifier ~ suffix}, type=backup_relation_type)) }}
{%- endmacro %}

{# Callers written for dbt also pass the language, which is always SQL here, and options for other kinds of storage. #}
{% macro create_table_as(temporary, relation, compiled_code, language='sql', partitioned_by=none, sorted_by=none) -%}
  {{ return(adapter.dispatch('create_table_as', 'dbt')(temporary, relation, compiled_code)) }}
{%- endmacro %}

{% macro default__create_table_as(temporary, relation, sql) -%}
  {{ config.get('sql_header') or '' }}
  create {{ 'or replace temporary ' if temporary }}table {{ relation.include(database=not temporary, schema=not temporary) }} as (
    {{ sql }}
  );
{%- endmacro %}

{% macro get_create_table_as_sql(temporary, relation, sql) -%}
  {{ return(adapter.dispatch('get_create_table_as_sql', 'dbt')(temporary, relation, sql)) }}
{%- endmacro %}

{% macro default__get_create_table_as_sql(temporary, relation, sql) -%}
  {{ create_table_as(temporary, relation, sql) }}
{%- endmacro %}

{% macro create_view_as(relation, sql) -%}
  {{ return(adapter.dispatch('create_view_as', 'dbt')(relation, sql)) }}
{%- endmacro %}

{% macro default__create_view_as(relation, sql) -%}
  {{ config.get('sql_header') or '' }}
  create view {{ relation }} as (
    {{ sql }}
  );
{%- endmacro %}

{% macro get_create_view_as_sql(relation, sql) -%}
  {{ return(adapter.dispatch('get_create_view_as_sql', 'dbt')(relation, sql)) }}
{%- endmacro %}

{% macro default__get_create_view_as_sql(relation, sql) -%}
  {{ create_view_as(relation, sql) }}
{%- endmacro %}

{% macro get_drop_sql(relation) -%}
  {{ return(adapter.dispatch('get_drop_sql', 'dbt')(relation)) }}
{%- endmacro %}

{% macro default__get_drop_sql(relation) -%}
  drop {{ relation.type or 'table' }} if exists {{ relation.render() }} cascade
{%- endmacro %}

{% macro drop_relation(relation) -%}
  {{ return(adapter.dispatch('drop_relation', 'dbt')(relation)) }}
{%- endmacro %}

{% macro default__drop_relation(relation) -%}
  {%- do run_query(get_drop_sql(relation)) -%}
{%- endmacro %}

{% macro drop_relation_if_exists(relation) -%}
  {%- do adapter.drop_relation(relation) if relation is not none -%}
{%- endmacro %}

{% macro truncate_relation(relation) -%}
  {{ return(adapter.dispatch('truncate_relation', 'dbt')(relation)) }}
{%- endmacro %}

{% macro default__truncate_relation(relation) -%}
  {%- do run_query('truncate table ' ~ relation.render()) -%}
{%- endmacro %}

{% macro rename_relation(from_relation, to_relation) -%}
  {{ return(adapter.dispatch('rename_relation', 'dbt')(from_relation, to_relation)) }}
{%- endmacro %}

{% macro default__rename_relation(from_relation, to_relation) -%}
  {%- set kind = (load_cached_relation(from_relation) or from_relation).type or 'table' -%}
  {%- do run_query('alter ' ~ kind ~ ' ' ~ from_relation.render() ~ ' rename to ' ~ adapter.quote(to_relation.identifier)) -%}
{%- endmacro %}

{% macro create_schema(relation) -%}
  {{ return(adapter.dispatch('create_schema', 'dbt')(relation)) }}
{%- endmacro %}

{% macro default__create_schema(relation) -%}
  {%- do run_query('create schema if not exists ' ~ relation.without_identifier()) -%}
{%- endmacro %}

{% macro drop_schema(relation) -%}
  {{ return(adapter.dispatch('drop_schema', 'dbt')(relation)) }}
{%- endmacro %}

{% macro default__drop_schema(relation) -%}
  {%- do run_query('drop schema if exists ' ~ relation.without_identifier() ~ ' cascade') -%}
{%- endmacro %}

{% macro drop_schema_named(schema_name) -%}
  {%- do adapter.drop_schema(api.Relation.create(schema=schema_name)) -%}
{%- endmacro %}

{% macro drop_table(relation) -%}
  {{ get_drop_sql(relation.incorporate(type='table')) }}
{%- endmacro %}

{% macro drop_view(relation) -%}
  {{ get_drop_sql(relation.incorporate(type='view')) }}
{%- endmacro %}

{% macro get_create_sql(relation, sql) -%}
  {{ get_create_view_as_sql(relation, sql) if relation.is_view else get_create_table_as_sql(false, relation, sql) }}
{%- endmacro %}

{% macro get_replace_sql(existing_relation, target_relation, sql) -%}
  {%- set draft = make_intermediate_relation(target_relation) -%}
  {{ get_drop_sql(draft) }};
  {{ get_create_sql(draft, sql) }}
  {{ get_drop_sql(existing_relation) }};
  {{ get_rename_sql(draft, target_relation.identifier) }}
{%- endmacro %}

{% macro get_rename_sql(relation, new_name) -%}
  alter {{ relation.type or 'table' }} {{ relation.render() }} rename to {{ adapter.quote(new_name) }}
{%- endmacro %}

{% macro alter_relation_comment(relation, relation_comment) -%}
  comment on {{ relation.type or 'table' }} {{ relation.render() }} is {{ adapter.quote_text(relation_comment) }};
{%- endmacro %}

{% macro alter_column_comment(relation, column_dict) -%}
  {%- for column in adapter.get_columns_in_relation(relation) if column.name in column_dict %}
    comment on column {{ relation.render() }}.{{ column.quoted }} is {{ adapter.quote_text(column_dict[column.name].description) }};
  {%- endfor -%}
{%- endmacro %}

{% macro location_exists(location) -%}
  {{ return(adapter.location_exists(location)) }}
{%- endmacro %}
