{# Masks for personal data. Each takes a SQL expression of any type and gives text; NULL stays NULL. #}

{% macro mask_name(expression) -%}
  (substr(cast({{ expression }} as string), 1, 1) || '*')
{%- endmacro %}

{# The default pattern takes 7 to 15 digits of any country, with the usual signs among them and an extension. #}
{% macro mask_phone(
  expression,
  pattern='(?:[(]?[+] ?)?[(]?(?:[0-9][ ()./-]{0,3}){6,14}[0-9](?: ?(?i:x|ext[.]?) ?[0-9]{1,6})?',
  keep=3
) -%}
  {% set text = 'cast(' ~ expression ~ ' as string)' -%}
  case when {{ regex_matches_whole(text, pattern) }} then substr({{ text }}, 1, {{ keep }}) || '*' end
{%- endmacro %}

{# The default pattern takes an address in any script, whose domain has a dot. #}
{% macro mask_email(
  expression,
  pattern='[^\\s@.,;:<>()"]+(?:[.][^\\s@.,;:<>()"]+)*@[\\p{L}\\p{M}\\p{N}_-]+(?:[.][\\p{L}\\p{M}\\p{N}_-]+)+'
) -%}
  {% set text = 'cast(' ~ expression ~ ' as string)' -%}
  case when {{ regex_matches_whole(text, pattern) }} then '*' || regexp_extract({{ text }}, '@[^@]*$', 0) end
{%- endmacro %}

{# Keeps both ends and stars the rest. A value with nothing between its ends is starred whole. #}
{% macro mask_middle(expression, keep_start=1, keep_end=1) -%}
  {% set text = 'cast(' ~ expression ~ ' as string)' -%}
  case when length({{ text }}) > {{ keep_start + keep_end }}
    then left({{ text }}, {{ keep_start }})
      || repeat('*', length({{ text }}) - {{ keep_start + keep_end }})
      || right({{ text }}, {{ keep_end }})
    else repeat('*', length({{ text }})) end
{%- endmacro %}

{# The defaults hide the date of birth in a resident identity card of 18 or 15 characters. #}
{% macro mask_id_card(expression, pattern='[0-9]{17}[0-9Xx]|[0-9]{15}', keep_start=6, keep_end=3) -%}
  case when {{ regex_matches_whole('cast(' ~ expression ~ ' as string)', pattern) }}
    then {{ mask_middle(expression, keep_start, keep_end) }} end
{%- endmacro %}

{# SHA-256 of the salt and the value, in hex. Equal values stay equal, so the result still joins. #}
{% macro mask_hash(expression, salt) %}
  {% if not salt %}
    {{ exceptions.raise_compiler_error(
      "mask_hash needs a salt: without one, hashing every possible value undoes it. Pass one, such as env_var('HASH_SALT')."
    ) }}
  {% endif %}
  {{ return(sha256_hex(adapter.quote_text(salt | string) ~ ' || cast(' ~ expression ~ ' as string)')) }}
{% endmacro %}
