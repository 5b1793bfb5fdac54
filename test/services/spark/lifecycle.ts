import { expect, it } from 'vitest';
import { CUSTOMERS, SOURCES, sourcesOf, TRACE } from '../../lifecycle/customers.ts';
import { type GetSpark, SparkProject } from './project.ts';

export function lifecycle(spark: GetSpark) {
  it('renames stored columns, the day column among them, as DuckDB does', async () => {
    const model = (day: string, name: string, more = '') => ({
      'models/daily.sql': `{{ config(materialized='incremental', day_column='${day}'${more}) }} select '{{ run_date }}' as ${name}`,
    });
    const project = new SparkProject(spark(), model('dt', 'a'), { end_date: '2022-06-09' });
    await project.onBoth('run');
    project.write(model('day', 'b', ", renamed_columns={'a': 'b', 'dt': 'day'}"));
    await project.onBoth('run');
    await project.expectSame("ref('daily')");
    expect(await project.values("select b from {{ ref('daily') }} order by 1")).toEqual([
      ['2022-06-08'],
      ['2022-06-09'],
    ]);
    await project.expectNoWorkLeft();
  });

  it('erases a person, renames a snapshot and lets days expire, as DuckDB does', async () => {
    const project = new SparkProject(spark(), CUSTOMERS, { end_date: '2022-06-09' });
    await project.onBoth('run');
    await project.onBoth('erase customer 42 --yes');
    const side = (name: string) => `_wh_${project.schema}.${project.schema}__${name}`;
    for (const from of [
      "{{ source('raw', 'orders') }}",
      "{{ ref('daily') }}",
      side('history__events'),
      side('merged__batches'),
    ])
      expect(await project.values(`select note from ${from}`), from).toEqual([['first']]);

    project.configure({ end_date: '2022-06-10' }).write({
      ...sourcesOf([{ ...SOURCES[0], config: { keep_days: 1 } }, SOURCES[1]!]),
      'models/history.sql': null,
      'models/versions.sql': project.read('models/history.sql').replace('config(', "config(renamed_from='history', "),
    });
    const { stdout } = await project.onBoth('run');
    expect(stdout).toMatch(/versions got the table[^]*Expired raw.orders: 2022-06-08 to 2022-06-09/);
    await project.expectSame(
      "source('raw', 'orders')",
      "ref('daily')",
      "ref('versions')",
      "ref('merged')",
      "ref('totals')",
    );
    expect(String(await project.values("select * from {{ ref('daily') }}"))).not.toContain(TRACE);
    await project.expectNoWorkLeft();
  });
}
