{# What the database holds. Each of these queries gives a table. #}

{% macro information_schema_name(database) -%}
  {{ return(adapter.dispatch('information_schema_name', 'dbt')(database)) }}
{%- endmacro %}

{% macro default__information_schema_name(database) -%}
  information_schema
{%- endmacro %}

{% macro list_schemas(database) -%}
  {{ return(adapter.dispatch('list_schemas', 'dbt')(database)) }}
{%- endmacro %}

{% macro default__list_schemas(database) -%}
  {%- set sql -%}
    select schema_name from information_schema.schemata
    where lower(catalog_name) = lower({{ adapter.quote_text((database or target.database).strip('"')) }})
  {%- endset -%}
  {{ return(run_query(sql)) }}
{%- endmacro %}

{# Its columns are the database, the name, the schema, and `table` or `view`. #}

{% macro list_relations_without_caching(schema_relation) -%}
  {{ return(adapter.dispatch('list_relations_without_caching', 'dbt')(schema_relation)) }}
{%- endmacro %}

{% macro default__list_relations_without_caching(schema_relation) -%}
  {%- set sql -%}
    select
      table_catalog as database,
      table_name as name,
      table_schema as schema,
      if(table_type = 'VIEW', 'view', 'table') as type
    from information_schema.tables
    where lower(table_catalog) = lower({{ adapter.quote_text(schema_relation.database or target.database) }})
      and lower(table_schema) = lower({{ adapter.quote_text(schema_relation.schema) }})
    order by table_name
  {%- endset -%}
  {{ return(run_query(sql)) }}
{%- endmacro %}

{% macro check_schema_exists(information_schema, schema) -%}
  {{ return(run_query('select ' ~ adapter.check_schema_exists(none, schema) | int)) }}
{%- endmacro %}

{# For catalog.json: JSON with each comment under `schema.table` or `schema.table.column`, in lower case. #}
{% macro _stored_comments() -%}
  {%- if target.type != 'duckdb' %}{{ return('{}') }}{% endif -%}
  {%- set sql -%}
    select lower(place), comment from (
      select concat_ws('.', schema_name, table_name) as place, comment from duckdb_tables()
      union all select concat_ws('.', schema_name, view_name), comment from duckdb_views()
      union all select concat_ws('.', schema_name, table_name, column_name), comment from duckdb_columns()
    ) where comment is not null
  {%- endset -%}
  {{ return(tojson(dict(run_query(sql).rows))) }}
{%- endmacro %}
