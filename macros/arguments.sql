{# How the library's macros read their arguments. #}

{# One name, or a list of them, as a list. #}
{% macro list_argument(value) %}
  {{ return([value] if value is string else value | list) }}
{% endmacro %}

{# A relation, the name of a CTE or a whole select, as something that can follow `from`. #}
{% macro table_argument(value) %}
  {% set text = value | string | trim %}
  {% set is_select = modules.re.match('(?i)(select|with)\\s|--|/\\*', text) %}
  {# The line break keeps a closing comment from swallowing the bracket. #}
  {{ return('(' ~ text ~ '\n)' if is_select else text) }}
{% endmacro %}

{# Column names, quoted and joined by commas. #}
{% macro column_list(names) -%}
  {% for name in list_argument(names) %}{{ adapter.quote(name) }}{{ ', ' if not loop.last }}{% endfor %}
{%- endmacro %}

{# Column names, or a mapping of names to SQL expressions, as such a mapping. #}
{% macro named_expressions(value) %}
  {% if value is mapping %}{{ return(value) }}{% endif %}
  {% set expressions = {} %}
  {% for name in list_argument(value) %}{% do expressions.update({name: adapter.quote(name)}) %}{% endfor %}
  {{ return(expressions) }}
{% endmacro %}
