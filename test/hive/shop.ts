// A project in HiveQL, which is built on DuckDB and on Spark.
const DAILY = "{{ config(materialized='incremental', day_column='dt') }}";

export const SHOP = {
  'models/raw.yml': `
sources:
  - name: raw
    tables:
      - name: orders
        path: raw/{{ run_date }}.csv
        columns:
          - {name: id, data_type: int}
          - {name: amount, data_type: varchar}
          - {name: tags, data_type: varchar}
          - {name: phone, data_type: varchar, meta: {pii: phone}}
`,
  'models/hive/cleaned.sql': `{{ config(materialized='ephemeral') }}
select id, cast(amount as int) whole, amount / 2 half, concat(tags, "!") shout, split(tags, "\\\\|") tags, dt,
  {{ mask_phone('phone') }} phone -- it's masked
from {{ source('raw', 'orders') }};`,
  'models/hive/orders.sql': `${DAILY}
select id, whole, half, shout, tags[0] first_tag, phone from {{ ref('cleaned') }} where dt = "{{ run_date }}"`,
  'models/hive/tags.sql': `${DAILY}
select tag, count(*) orders
from {{ ref('cleaned') }} c lateral view explode(c.tags) t as tag
where dt between date_sub('{{ run_date }}', 1) and '{{ run_date }}' group by tag`,
  'models/hive/total.sql': `${DAILY}
select sum(whole) whole from (
  select orders.whole from {{ ref('orders') }} where orders.dt = '{{ run_date }}'
  {% if is_incremental() %} union all select whole from {{ this }} where dt = date_add('{{ run_date }}', -1) {% endif %}
) t`,
  'models/hive/report.sql': `{{ config(materialized='table') }}
select o.id, 7 / 2 ratio, date_format(o.dt, 'yyyyMMdd') day from {{ ref('orders') }} o
left semi join {{ ref('tags') }} t on t.tag = o.first_tag`,
  'models/native.sql': `${DAILY} select count(whole) as numbers from {{ ref('cleaned') }} as c where dt = '{{ run_date }}'`,
  'raw/2022-06-08.csv': 'id,amount,tags,phone\n1,7.9,a|b,13812345678\n2,oops,,13912345678\n',
  'raw/2022-06-09.csv': 'id,amount,tags,phone\n3,10,b,\n',
  'raw/2022-06-10.csv': 'id,amount,tags,phone\n4,1,c,\n',
};

export const IN_HIVE = { shop: { hive: { '+dialect': 'hive' } } };
