{# Long tables: one row for each entity and attribute, with the attribute in attr_key and attr_value. #}

{#
  A select that turns `columns` into rows, without the values that are NULL, empty or all spaces.
  With `master`, only entities that are in that table stay; `master_key` names them there if the names differ.
#}
{% macro long_table_unpivot(relation, entity, columns, master=none, master_key=none) -%}
  {% set attributes = named_expressions(columns) -%}
  {% if not attributes -%}
    {{ exceptions.raise_compiler_error('long_table_unpivot needs at least one column to turn into rows.') }}
  {%- endif -%}
  select {{ column_list(entity) }}, attr_key, attr_value
  from (
    select
      {{ column_list(entity) }},
      wh_attr_key as attr_key,
      case wh_attr_key
        {%- for key, expression in attributes.items() %}
        when {{ adapter.quote_text(key) }} then cast({{ expression }} as string)
        {%- endfor %}
      end as attr_value
    from {{ table_argument(relation) }} as wh_wide
    cross join (values {% for key in attributes %}({{ adapter.quote_text(key) }}){{ ', ' if not loop.last }}{% endfor %}) as wh_keys (wh_attr_key)
    {%- if master is not none %}
    where {{ long_table_master_filter(master, entity, master_key or entity) }}
    {%- endif %}
  ) as attributes
  {#- Not trim(), which in DuckDB also takes away ideographic and no-break spaces. #}
  where replace(attr_value, ' ', '') <> ''
{%- endmacro %}

{% macro long_table_master_filter(master, entity, master_key) -%}
  {% set names, master_names = list_argument(entity), list_argument(master_key) -%}
  {% if names | length != master_names | length -%}
    {{ exceptions.raise_compiler_error('master_key must name as many columns as entity does.') }}
  {%- endif -%}
  exists (
      select 1 from {{ table_argument(master) }} as wh_master
      where {% for name in names -%}
        wh_master.{{ adapter.quote(master_names[loop.index0]) }} = wh_wide.{{ adapter.quote(name) }}{{ ' and ' if not loop.last }}
      {%- endfor %}
    )
{%- endmacro %}

{# A select that goes back to one row per entity, with a text column for each of `keys`. #}
{% macro long_table_pivot(relation, entity, keys) -%}
  select
    {{ column_list(entity) }}
    {%- for key in list_argument(keys) %},
    max(case when attr_key = {{ adapter.quote_text(key) }} then attr_value end) as {{ adapter.quote(key) }}
    {%- endfor %}
  from {{ table_argument(relation) }} as attributes
  group by {{ column_list(entity) }}
{%- endmacro %}

{# A select of how many rows each attr_key has, within each value of the columns `by`. #}
{% macro long_table_coverage(relation, by=[]) -%}
  {% set groups = column_list(['attr_key'] + list_argument(by)) -%}
  select {{ groups }}, count(*) as coverage
  from {{ table_argument(relation) }} as attributes
  group by {{ groups }}
{%- endmacro %}
