{# Hive's get_json_object: the value at `path` as text, or NULL if it is absent or the input isn't valid JSON. #}
{% macro get_json_object(expression, path) -%}
  {{ json_value(valid_json(expression), path) }}
{%- endmacro %}

{# The text itself if it is strictly valid JSON, and otherwise NULL. #}
{% macro valid_json(expression) %}
  {{ return(adapter.dispatch('valid_json', 'wh')(expression)) }}
{% endmacro %}

{% macro duckdb__valid_json(expression) -%}
  {#- DuckDB also accepts a trailing comma, NaN and Infinity. This finds them outside strings. -#}
  {% set lenient = '^(?:[^"]|"(?:[^"\\\\]|\\\\.)*")*(?:,\\s*[}\\]]|(?i:nan|inf))' -%}
  case when json_valid({{ expression }}) and not {{ regex_matches(expression, lenient) }} then {{ expression }} end
{%- endmacro %}

{# get_json_object for the result of valid_json, so that a line is checked once however many values are read from it. #}
{% macro json_value(expression, path) %}
  {% if not modules.re.fullmatch("\\$(\\.[^.\\[*]+|\\[(\\d+|\\*|'[^']+')\\])*", path) %}
    {{ exceptions.raise_compiler_error(
      path ~ " is not a JSON path. Write $, then any of .key, ['key'], [0] and [*], with no SQL quotes around it."
    ) }}
  {% endif %}
  {{ return(adapter.dispatch('json_value', 'wh')(expression, path)) }}
{% endmacro %}

{% macro duckdb__json_value(expression, path) -%}
  {% set steps = ['$'] -%}
  {% for dotted, bracketed, index in modules.re.findall("\\.([^.\\[]+)|\\['([^']+)'\\]|(\\[[^\\]]+\\])", path) -%}
    {% do steps.append(index or '."' ~ (dotted or bracketed) | replace('\\', '\\\\') | replace('"', '\\"') ~ '"') -%}
  {% endfor -%}
  {% set arguments = expression ~ ', ' ~ adapter.quote_text(steps | join) -%}
  {% if '[*]' in steps -%}
    {% set matches = 'json_extract(' ~ arguments ~ ')' -%}
    cast(case when len({{ matches }}) > 1 then to_json({{ matches }}) else {{ matches }}[1] end as string)
  {%- else -%}
    json_extract_string({{ arguments }})
  {%- endif %}
{%- endmacro %}
