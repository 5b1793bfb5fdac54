import { readFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import { D1, D2, D3, DAILY } from '../support/days.ts';
import type { Files, TestProject } from '../support/project.ts';

/** It is in every row of the customer 42, and nowhere else. */
export const TRACE = 'Qzxwvutsrk';
const ORDERS = "from {{ source('raw', 'orders') }} where dt = '{{ run_date }}'";
const key = (name: string, type: string) => ({ name, data_type: type, meta: { identifies: 'customer' } });

export const SOURCES = [
  { name: 'orders', path: 'in/{{ run_date }}.csv', columns: [key('customer_id', 'int')] },
  { name: 'customers', path: 'in/customers.csv', columns: [key('id', 'int')] },
];

export function sourcesOf(tables: object[]): Files {
  return { 'models/sources.yml': JSON.stringify({ sources: [{ name: 'raw', tables }] }) };
}

/** Two customers in a model of each kind that both engines have. The order 42 belongs to the customer 7. */
export const CUSTOMERS: Files = {
  ...sourcesOf(SOURCES),
  'in/customers.csv': `id,name\n7,Ann\n42,${TRACE}\n`,
  [`in/${D1}.csv`]: `id,customer_id,note\n1,42,${TRACE}\n42,7,first\n`,
  [`in/${D2}.csv`]: `id,customer_id,note\n1,42,${TRACE} again\n`,
  [`in/${D3}.csv`]: `id,customer_id,note\n2,42,${TRACE}\n3,7,last\n4,,guest\n`,
  'models/staged.sql': "select id, cast(customer_id as string) as buyer, note, dt from {{ source('raw', 'orders') }}",
  'models/daily.sql': `{{ config(${DAILY}) }} select o.id, o.buyer, o.note, c.name from {{ ref('staged') }} as o left join {{ source('raw', 'customers') }} as c on cast(c.id as string) = o.buyer where o.dt = '{{ run_date }}'`,
  'models/history.sql': `{{ config(materialized='snapshot', strategy='changes', unique_key='note') }} select note, customer_id ${ORDERS}`,
  'models/merged.sql': `{{ config(materialized='incremental', unique_key='id') }} select id, cast(customer_id as decimal(10,2)) as who, note ${ORDERS}`,
  'models/totals.sql': `{{ config(${DAILY}) }} select count(*) as n ${ORDERS}`,
  'tests/noted.sql': "{{ config(store_failures=true, severity='warn') }} select buyer, note from {{ ref('daily') }}",
};

/** The files that wh has written and that have the trace. */
export function filesWithTrace({ root }: TestProject, folder = root) {
  const paths = globSync('**', { cwd: folder, dot: true, ignore: ['in/**'] });
  return paths.filter((path) => readFileSync(`${folder}/${path}`).includes(TRACE)).sort();
}
