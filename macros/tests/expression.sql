{# The rows for which a condition is false. On a column it may begin with its operator, as in ">= 0". #}
{% test expression(model, expression, column_name=none) -%}
  {{ adapter.dispatch('test_expression', 'wh')(model, expression, column_name) }}
{%- endtest %}

{% macro default__test_expression(model, expression, column_name=none) -%}
  {%- set operator = '(?i)\\s*([<>=!]|(is|(not\\s+)?(in|between|like))\\b)' -%}
  {%- set operand = column_name ~ ' ' if column_name and modules.re.match(operator, expression) else '' -%}
  select * from {{ model }} where not ({{ operand }}{{ expression }})
{%- endmacro %}
