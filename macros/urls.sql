{# Hive's parse_url: one part of a URL or, with `key`, one parameter of its query. Nothing is percent-decoded. #}
{% macro parse_url(expression, part, key=none) %}
  {% set scheme = '[A-Za-z][A-Za-z0-9+.-]*' %}
  {% set start = '^' ~ scheme ~ '://' %}
  {% set patterns = {
    'PROTOCOL': '^(' ~ scheme ~ ')://',
    'AUTHORITY': start ~ '([^/?#]+)',
    'USERINFO': start ~ '([^/?#]*)@',
    'HOST': start ~ '(?:[^/?#]*@)?(\\[[^\\]]*\\]|[^/?#:@]+)',
    'PATH': start ~ '[^/?#]*([^?#]*)',
    'FILE': start ~ '[^/?#]*([^#]*)',
    'QUERY': start ~ '[^?#]*[?]([^#]*)',
    'REF': start ~ '[^#]*#(.*)',
  } %}
  {% if part not in patterns %}
    {{ exceptions.raise_compiler_error('A URL has no part ' ~ part ~ '. Use one of ' ~ patterns | join(', ') ~ '.') }}
  {% elif key is not none and part != 'QUERY' %}
    {{ exceptions.raise_compiler_error('parse_url takes a key only with the part QUERY.') }}
  {% endif %}
  {% set found = regex_capture(expression, patterns[part]) %}
  {{ return(found if key is none else url_parameter(found, key)) }}
{% endmacro %}

{# The first value of `key` in a query string such as a=1&b=2. #}
{% macro url_parameter(expression, key) -%}
  {{ regex_capture(expression, '(?:^|&)' ~ regex_escape(key) ~ '=([^&]*)') }}
{%- endmacro %}
