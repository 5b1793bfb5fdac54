import { expect } from 'vitest';
import type { SiteData } from '../../src/site/data.ts';
import { type TestProject, wh } from '../support/project.ts';

export const shop = {
  'project.yml': 'name: shop\nstart_date: 2024-01-30\nend_date: 2024-02-02\n',
  ...Object.fromEntries(
    ['2024-01-30', '2024-01-31', '2024-02-01', '2024-02-02'].map((day, index) => [
      `feeds/${day}.csv`,
      `id,phone,amount\n${index + 1},1380000000${index},${index + 5}.50\n`,
    ]),
  ),
  'models/sources.yml': `
sources:
  - name: raw
    tables:
      - name: orders
        path: "feeds/{{ run_date }}.csv"
        columns:
          - {name: id, data_type: int}
          - {name: phone, data_type: varchar, meta: {pii: phone}}
          - {name: amount, data_type: "decimal(8,2)"}
`,
  'models/detail/orders.sql': `{{ config(materialized='incremental', day_column='dt') }}
select id, {{ mask_phone('phone') }} as contact, amount
from {{ source('raw', 'orders') }}
where dt = '{{ run_date }}'
`,
  'models/report/revenue.sql': `{{ config(materialized='table') }}
select contact, sum(amount) as 销售额 from {{ ref('orders') }} group by contact
`,
  'models/docs.md': '{% docs orders %}\nOne row for each **order**.\n\n- paid\n- unpaid\n{% enddocs %}\n',
  'models/models.yml': `
models:
  - name: orders
    description: "{{ doc('orders') }}"
    columns:
      - {name: id, data_tests: [not_null]}
  - name: revenue
    description: 每位顾客的订单总金额
    columns:
      - name: contact
        data_tests:
          - accepted_values: {values: [nobody], config: {severity: warn}}
`,
};

/** Generates the site, and gives the data that is in the page. */
export async function generate(project: TestProject) {
  const { stderr } = await project.ok('docs generate');
  const page = project.read('target/index.html');
  const data: SiteData = JSON.parse(/<script id="data"[^>]*>(.*?)<\/script>/s.exec(page)![1]!);
  return { page, data, stderr, node: (label: string) => data.nodes.find((node) => node.label === label)! };
}

export async function serve(project: TestProject, port = '0') {
  const interruption = new AbortController();
  let ended!: ReturnType<typeof wh>;
  const url = await new Promise<string>((resolve) => {
    const onOutput = (text: string) => resolve(text.trim());
    ended = wh(project.argv(`docs serve --port ${port} --quiet`), { signal: interruption.signal, onOutput });
  });
  const stop = async () => {
    interruption.abort();
    expect((await ended).code).toBe(0);
  };
  return { url, stop };
}

/** The shop with two more daily models below its orders, and a day whose orders fail their test. */
export const failedNight = {
  ...shop,
  'feeds/2024-01-31.csv': 'id,phone,amount\n,13800000001,1\n,13800000001,2\n',
  'models/report/week.sql': `{{ config(materialized='incremental', day_column='dt') }}
select sum(amount) as amount from {{ ref('orders') }} where dt between '{{ run_date - 6 }}' and '{{ run_date }}'
`,
  'models/report/today.sql': `{{ config(materialized='incremental', day_column='dt') }}
select count(*) as n from {{ ref('orders') }} where dt = '{{ run_date }}'
`,
  'models/report/tests.yml': `
models:
  - {name: week, columns: [{name: amount, data_tests: [not_null]}]}
  - {name: today, columns: [{name: n, data_tests: [not_null]}]}
`,
};

/** A hidden table and a hidden ephemeral model between a source and a report. Each of their details says `covert`. */
export const withHiddenModels = {
  'seeds/people.csv': 'id,phone\n1,13800000000\n',
  'seeds/people.yml': 'seeds: [{name: people, columns: [{name: phone, meta: {pii: phone}}]}]',
  'models/staff.sql': `{{ config(materialized='table', allow_pii=true, docs={'show': false}) }}
select id as covert_id, phone as covert_phone, 'covert_grade' as covert_level from {{ ref('people') }}`,
  'models/inner.sql': `{{ config(materialized='ephemeral', docs={'show': false}) }}
select covert_id as id from {{ ref('staff') }}`,
  'models/report.sql': "{{ config(materialized='table') }} select id as person from {{ ref('inner') }}",
  'models/all.yml': `
models:
  - name: staff
    columns:
      - name: covert_level
        data_tests: [{accepted_values: {values: [covert_other], config: {severity: warn}}}]
  - name: report
    columns:
      - name: person
        data_tests: [{relationships: {to: "ref('staff')", field: covert_id}}]
`,
};
