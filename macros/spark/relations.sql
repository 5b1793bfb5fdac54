{# dbt's macros for looking at and changing the catalog. What dbt calls a schema is a database in Spark. #}

{% macro spark__list_schemas(database) -%}
  {{ return(run_query('show databases')) }}
{%- endmacro %}

{% macro spark__list_relations_without_caching(schema_relation) -%}
  {%- set schema = schema_relation.schema -%}
  {%- set rows = ["('', '')"] -%}
  {%- if execute and adapter.check_schema_exists(none, schema) -%}
    {%- for row in run_query('show tables in ' ~ adapter.quote(schema)) if not row[2] -%}
      {%- set kind = adapter.get_relation(none, schema, row[1]).type -%}
      {%- do rows.append('(' ~ adapter.quote_text(row[1]) ~ ", '" ~ kind ~ "')") -%}
    {%- endfor -%}
  {%- endif -%}
  {%- set sql -%}
    select cast(null as string) as database, name, {{ adapter.quote_text(schema) }} as schema, type
    from (values {{ rows | join(', ') }}) as listed (name, type)
    where name <> ''
    order by name
  {%- endset -%}
  {{ return(run_query(sql)) }}
{%- endmacro %}

{# Spark has no temporary tables, so a temporary one is a view. #}
{% macro spark__create_table_as(temporary, relation, sql) -%}
  {{ config.get('sql_header') or '' }}
  {% if temporary -%}
    create or replace temporary view {{ relation.include(database=false, schema=false) }}
  {%- else -%}
    create table {{ relation }} using {{ target.file_format or 'parquet' }}
  {%- endif %} as
    {{ sql }}
  ;
{%- endmacro %}

{% macro spark__get_drop_sql(relation) -%}
  drop {{ relation.type or 'table' }} if exists {{ relation.render() }}
{%- endmacro %}
