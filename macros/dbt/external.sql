{# For on-run-start, when the database is in memory: gives back their views to the external models that the run reads. #}
{% macro register_upstream_external_models() -%}
  {%- set read = [] -%}
  {%- for id in selected_resources if execute and id in graph.nodes -%}
    {%- do read.extend(graph.nodes[id].depends_on.nodes) -%}
  {%- endfor -%}
  {%- for id in read | unique if id in graph.nodes and id not in selected_resources -%}
    {%- set node = graph.nodes[id] -%}
    {%- set view = api.Relation.create(node.database, node.schema, node.alias) -%}
    {%- if node.config.materialized == 'external' and load_relation(view) is none -%}
      {%- set extension = node.config.format or 'parquet' -%}
      {%- set is_folder = node.config.day_column or (node.config.options or {}).partition_by -%}
      {%- set path = node.config.location or (target.external_root or '.') ~ '/' ~ node.alias ~ ('' if is_folder else '.' ~ extension) -%}
      {%- do create_schema(view) -%}
      {%- do run_query('create view ' ~ view ~ ' as from ' ~ adapter.quote_text(path ~ '/**/*.' ~ extension if is_folder else path)) -%}
    {%- endif -%}
  {%- endfor -%}
{%- endmacro %}
