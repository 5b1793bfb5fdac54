# The reference warehouse: four days of a few shops' feeds, built into eight layers. See docs/reference-warehouse.md.
name: reference
timezone: Asia/Shanghai
start_date: 2022-06-08
end_date: 2022-06-11

vars:
  raw_dir: seeds/raw

seed-paths: [seeds/codes] # seeds/raw holds the feeds, which sources load
macro-paths: [project_macros] # macros/ is the library that every project gets

target: dev
targets:
  dev:
    type: duckdb
    path: warehouse.duckdb
  spark:
    type: spark
    host: "{{ env_var('SPARK_HOST', '127.0.0.1') }}"
    port: "{{ env_var('SPARK_PORT', '10000') }}"
    schema: reference

# A model is daily unless it says otherwise: running a day replaces that day's rows.
models:
  reference:
    +materialized: incremental
    +day_column: dt

seeds:
  reference:
    +column_types: {code: string}
