{# Text and regular expressions. The patterns here keep to what RE2 (DuckDB) and Java (Spark) read alike. #}

{# Whether `pattern` occurs anywhere in the text. #}
{% macro regex_matches(expression, pattern) %}
  {{ return(adapter.dispatch('regex_matches', 'wh')(expression, pattern)) }}
{% endmacro %}

{% macro duckdb__regex_matches(expression, pattern) -%}
  regexp_matches({{ expression }}, {{ adapter.quote_text(pattern) }})
{%- endmacro %}

{# Whether `pattern` covers the text. It ends in \z because Java's $ lets a final line break through. #}
{% macro regex_matches_whole(expression, pattern) -%}
  {{ regex_matches(expression, '^(?:' ~ pattern ~ ')\\z') }}
{%- endmacro %}

{# The first group of the first match. Unlike regexp_extract, it tells no match (NULL) from an empty one. #}
{% macro regex_capture(expression, pattern) -%}
  case when {{ regex_matches(expression, pattern) }}
    then regexp_extract({{ expression }}, {{ adapter.quote_text(pattern) }}, 1) end
{%- endmacro %}

{# The pieces between occurrences of `separator`, which is plain text. Empty pieces are kept. #}
{% macro split_text(expression, separator) %}
  {{ return(adapter.dispatch('split_text', 'wh')(expression, separator)) }}
{% endmacro %}

{% macro duckdb__split_text(expression, separator) -%}
  string_split({{ expression }}, {{ adapter.quote_text(separator) }})
{%- endmacro %}

{# Hive's cast of text to an integer: a fraction is cut off, and other text or too large a number gives NULL. #}
{% macro text_to_integer(expression, type='bigint') -%}
  try_cast(regexp_extract({{ expression }}, '^ *([+-]?[0-9]+)(?:[.][0-9]*)? *$', 1) as {{ type }})
{%- endmacro %}

{# A pattern that matches `text` and nothing else. #}
{% macro regex_escape(text) -%}
  {% for character in text %}{{ '\\' if character in '\\.^$|?*+()[]{}' }}{{ character }}{% endfor %}
{%- endmacro %}

{% macro sha256_hex(expression) %}
  {{ return(adapter.dispatch('sha256_hex', 'wh')(expression)) }}
{% endmacro %}

{% macro duckdb__sha256_hex(expression) -%}
  sha256({{ expression }})
{%- endmacro %}
