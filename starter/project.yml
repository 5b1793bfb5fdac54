name: starter
timezone: UTC # of business days

# `wh run` builds every day from start_date on. Remove end_date once feeds arrive daily: it then means yesterday.
start_date: 2024-03-01
end_date: 2024-03-03

target: dev
targets:
  dev:
    type: duckdb
    path: warehouse.duckdb
