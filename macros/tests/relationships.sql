{# One row for each row whose value is missing from the other relation. #}
{% test relationships(model, column_name, to, field) -%}
  {{ adapter.dispatch('test_relationships', 'dbt')(model, column_name, to, field) }}
{%- endtest %}

{% macro default__test_relationships(model, column_name, to, field) -%}
  select from_field
  from (select {{ column_name }} as from_field from {{ model }}) as referring
  anti join (select {{ field }} as to_field from {{ to }}) as referred on from_field = to_field
  where from_field is not null
{%- endmacro %}
